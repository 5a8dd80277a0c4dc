"""`rififi report`: the steps that notebook 40 takes, and the command that runs it on a user's file."""
