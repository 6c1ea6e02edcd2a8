"""The last passes, which turn SSA values into the statements that a printer spells."""
