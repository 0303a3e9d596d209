"""Sample efficiency of the search, and accuracy of the models."""
