"""What the front end guesses where the source leaves something open, such as an undefined macro."""
