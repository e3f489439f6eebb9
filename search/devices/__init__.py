"""The hardware that plays games: the CPU and GPUs. In its names, a card is a graphics card."""
