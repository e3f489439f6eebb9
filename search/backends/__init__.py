"""Where batches are played: on threads or a cluster, and there on the CPU or on GPUs."""
