"""Train a model: Dataset + ModelConfig -> Problem, then Problem + OptimizerConfig -> TrainingResult.

Start at `problem.build_problem` and `trainer.train_model`. Parameters are in one of two unit systems: *original units*
apply to the terms as computed from the data, and *scaled units* to the scaled terms that the optimizer works on.
"""
