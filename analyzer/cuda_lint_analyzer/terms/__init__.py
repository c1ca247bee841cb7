"""Terms: formulas over the values that are only known at run time, such as a size or a thread's index."""
