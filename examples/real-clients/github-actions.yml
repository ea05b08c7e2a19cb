# For .github/workflows/ of a project like node/, with orders.yaml at its root and Klamm as the submodule `klamm`.
name: kafka
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true}
      - id: klamm-commit
        run: echo "hash=$(git -C klamm rev-parse HEAD)" >>"$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ccache
          key: klamm-${{ steps.klamm-commit.outputs.hash }}
      - name: Build Klamm
        run: klamm/dev build
      - run: npm install --no-audit --no-fund
      - run: klamm/build/release/klamm serve orders.yaml --port 0 --http-port 0 --junit klamm.xml -- npm test
      - uses: actions/upload-artifact@v4
        if: failure()
        with: {name: klamm, path: klamm.xml}
