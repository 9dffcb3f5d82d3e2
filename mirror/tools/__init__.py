"""What can be done with a stored copy. None of it needs the network or a Crawler."""
