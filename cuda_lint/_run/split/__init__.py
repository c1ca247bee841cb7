"""Parts a `.cu` file into C++ for the host's compiler, and tokens for our front end."""
