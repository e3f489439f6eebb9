"""The hardware that plays games: the CPU and GPUs, behind one interface."""
