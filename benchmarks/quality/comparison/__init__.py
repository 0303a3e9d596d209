"""The default strategy against other optimisers."""
