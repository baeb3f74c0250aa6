"""Turn a training run into the frames, narration and payload that the player shows."""
