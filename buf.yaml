version: v2
lint:
  use:
    - STANDARD
  except:
    # Each proto file lives in the Go package that serves it.
    - PACKAGE_DIRECTORY_MATCH
  ignore_only:
    # The Open Inference Protocol fixes its package's name.
    PACKAGE_VERSION_SUFFIX:
      - adapters/grpcapi/inferencev2
breaking:
  use:
    - FILE
