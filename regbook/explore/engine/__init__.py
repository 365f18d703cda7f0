"""What all explorers share: the controls, the drawing, and the recorder with its player."""
