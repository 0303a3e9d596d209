# The optimisers that peers.py runs, at the versions of the stored runs, and the bbob functions.
channels:
  - conda-forge
dependencies:
  - cma=3.2.2
  - greenlet # Optuna batches the restarts of its acquisition optimiser with it
  - numpy=1.26 # pymoo pins this cma, which fails with NumPy 2
  - optuna=4.8.0
  - pymoo=0.6.1.5
  - pytorch-cpu=2.10.0
  - scipy
