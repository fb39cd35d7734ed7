"""Which of an agent's permission requests Tower settles by rule, and which go to the operator."""
