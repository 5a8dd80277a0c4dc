"""Modules that pickles of earlier releases name, and that no longer exist.

`pickle.load` imports a class by its old path, so `rififi_lib` searches this folder after its own.
"""
