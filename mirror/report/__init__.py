"""What a copy holds and lacks, for people: the report, and the story of one URL."""
