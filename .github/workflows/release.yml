name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  packages:
    runs-on: ubuntu-latest
    # The system on which the packages were tested.
    container: node:20-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: .ci/packages packages
      - run: .ci/routes packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: packages

  publish:
    needs: packages
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: packages
      - name: Archives and installers
        run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md packages/release/*
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Crates, which a prebuilt binary needs in order to add others
        run: |
          sed -i "s|^readme = .*|&\nrepository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"|" Cargo.toml
          rustup update stable
          cargo publish --locked --allow-dirty --workspace
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - name: Wheels
        uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: packages/wheels
      - name: npm, each platform's package before the one that needs them
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for package in ./packages/npm/plimsoll-[a-z]*.tgz ./packages/npm/plimsoll-[0-9]*.tgz; do
            npm publish "$package"
          done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
