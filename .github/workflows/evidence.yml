# Regenerates the evidence. docs/ci.md explains the two opt-in repository variables.
name: Evidence

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

env:
  SOURCE: workflow/experiments
  BACKENDS: chrome,wgpu,strict
  # Not evidence/: after an error, its committed verdicts would be reported as this run's.
  FRESH: fresh-evidence
  FAIL_SLOWER: ${{ vars.EVIDENCE_FAIL_SLOWER }}
  COMPARE: ${{ vars.EVIDENCE_FAIL_SLOWER != '' && github.event_name == 'pull_request' }}

jobs:
  evidence:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      site: ${{ steps.site.outputs.artifact_id }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends libvulkan1 mesa-vulkan-drivers
          python scripts/bootstrap.py requirements.txt
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"

      - name: Regenerate the evidence
        run: gpu-evidence run --config source="$SOURCE" backends="$BACKENDS" evidence="$FRESH"
      - name: Report the verdicts
        if: ${{ !cancelled() }}
        run: |
          if [ ! -d "$FRESH" ]; then
            echo "The run ended without verdicts. The artifact \`logs\` says why." >> "$GITHUB_STEP_SUMMARY"
            exit 1
          fi
          # Exit code 1 is a red verdict, which has failed the step before this one.
          gpu-evidence verdicts "$FRESH" --format markdown >> "$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
          gpu-evidence verdicts "$FRESH" --format junit > junit.xml || [ $? = 1 ]

      - uses: actions/checkout@v6
        if: env.COMPARE == 'true'
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - name: Compare with the base branch, on this adapter
        if: env.COMPARE == 'true'
        run: |
          # A red base must not block the change that mends it.
          gpu-evidence run --config source="base/$SOURCE" backends="$BACKENDS" evidence=base-evidence || [ $? = 1 ]
          printf '\n## Against the base branch\n\n' >> "$GITHUB_STEP_SUMMARY"
          gpu-evidence compare base-evidence "$FRESH" --format markdown --fail-slower "$FAIL_SLOWER" | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Add this run to the committed evidence
        id: merge
        if: vars.EVIDENCE_PAGES == 'true' && github.ref == 'refs/heads/main'
        # Nothing is measured again.
        run: gpu-evidence run --config source="$SOURCE" backends="$BACKENDS"
      - uses: actions/upload-pages-artifact@v4
        id: site
        if: steps.merge.outcome == 'success'
        with:
          path: evidence

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: evidence
          path: ${{ env.FRESH }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: junit
          path: junit.xml
      - uses: actions/upload-artifact@v7
        # Also when the job was cancelled for taking too long.
        if: always()
        with:
          name: logs
          include-hidden-files: true
          path: |
            .gpu-evidence/**/*.log
            .snakemake/log/*.log

  pages:
    needs: evidence
    if: needs.evidence.outputs.site != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deploy
