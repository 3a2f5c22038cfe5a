version: v2
lint:
  use:
    - STANDARD
  except:
    # Each proto file lives in the Go package that serves it.
    - PACKAGE_DIRECTORY_MATCH
breaking:
  use:
    - FILE
