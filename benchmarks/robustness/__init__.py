"""Behaviour under kills, full disks, concurrency and oversized input."""
