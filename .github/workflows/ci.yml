name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm  # .ci/run expects Debian, and root.
    timeout-minutes: 45
    env:
      # The third-party test data is not public, so the tests that need it skip here. See CONTRIBUTING.md.
      EDITWRIGHT_TEST_DATA: none
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
