"""The parts of `check_implementation`, which calls a student's functions on designed inputs, called probes.

- Calling: `signatures` recognises the parameters, `conventions` finds the array shapes and the form of the result,
  and `execution` isolates each call. `dependencies` replaces a faulty function while its callers are checked.
- Explaining: `decomposition` expresses the results in the named terms of `formulas`, and `penalty` does the same for
  the part that depends on λ. `mistakes` puts the differences into sentences.
- Checking: `sigmoid_check`, `objective_check` and `descent_check` choose the probes for each kind of function.
"""
