"""What is to be built: plans, their variants, and the names of their outputs."""
