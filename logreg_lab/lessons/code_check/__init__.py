"""Two checks of a student's own logistic regression. Both report the mistakes that `causes` names.

`implementation` has `check_implementation`, which calls the student's functions with the help of `probing`.

The "Check my code" page never runs the student's code. It compares the numbers that the code printed:

1. `printed_numbers` parses the pasted text, keeping the precision of each number.
2. `conventions` lists the ways in which correct code may prepare the features.
3. `simulation` runs the correct loop, or a loop from `known_bugs`, under a convention. `snapshots` holds the values
   that code could print during such a run, or at the optimum.
4. `matching` and `optimum_matching` compare the student's numbers with snapshots.
5. `diagnosis` tries the `stages` in order until one gives a `result`, and `feedback` puts that into words.

`reference_script` generates a correct program that the student can download.
"""
