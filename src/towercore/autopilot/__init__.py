"""What Tower does unasked."""
