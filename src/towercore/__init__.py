"""Tower without a terminal: missions, agents and the gate."""
