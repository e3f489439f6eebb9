"""Pictures of games, samples and chains. Matplotlib is loaded only when one is drawn."""
