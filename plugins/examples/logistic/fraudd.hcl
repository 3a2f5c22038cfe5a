plugin "logistic" {
  command = ["python3", "logistic.py"]
  # Not needed once the SDK is installed, with pip install ../../sdk/python.
  env = { PYTHONPATH = "../../sdk/python" }
}

scorer "logistic" {
  config {
    c = 1
  }
}
