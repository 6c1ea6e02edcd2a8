"""The store, which keeps the results of steps between builds."""
