"""Tower's two faces: the command line and the control room."""
