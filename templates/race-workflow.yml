# Races a loop across models, each on a machine of its own, and ranks the runs in the workflow's summary.
#
# 1. Copy this file to .github/workflows/ralph-race.yml.
# 2. Set the repository variable RALPH_SOURCE to the git repository that ralph is to be installed from,
#    such as git+https://HOST/OWNER/REPO.git#COMMIT.
# 3. List your agents' npm packages in AGENT_PACKAGES, and add their keys as repository secrets.
name: Ralph race

on:
  workflow_dispatch:
    inputs:
      loop:
        description: The loop's name or directory
        required: true
      models:
        description: Models or presets, as a JSON list
        required: true
        default: '["claude:opus", "claude:sonnet"]'
      max_usd:
        description: The most that each run may spend, in US dollars
        required: true
        default: "5"

permissions:
  contents: read

env:
  RALPH_SOURCE: ${{ vars.RALPH_SOURCE }}
  AGENT_PACKAGES: "@anthropic-ai/claude-code"

defaults:
  run:
    shell: bash

jobs:
  pack:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Pack ralph
        run: |
          if [ -z "$RALPH_SOURCE" ]; then
            echo "::error::Set the repository variable RALPH_SOURCE to the git URL that ralph is to be installed from."
            exit 1
          fi
          mkdir -p "$RUNNER_TEMP/ralph"
          npm pack --pack-destination "$RUNNER_TEMP/ralph" -- "$RALPH_SOURCE"
      - uses: actions/upload-artifact@v6
        with:
          name: ralph
          path: ${{ runner.temp }}/ralph
          retention-days: 1

  run:
    needs: pack
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        model: ${{ fromJSON(inputs.models) }}
    steps:
      - uses: actions/checkout@v6
        with:
          # The agent runs commands here, and has no use for the workflow's token.
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/download-artifact@v7
        with:
          name: ralph
          path: ${{ runner.temp }}/ralph
      - name: Install ralph and the agents
        run: |
          read -r -a agents <<< "$AGENT_PACKAGES"
          npm install --global "$RUNNER_TEMP"/ralph/*.tgz "${agents[@]}"
      - name: Run the loop
        env:
          LOOP: ${{ inputs.loop }}
          MODEL: ${{ matrix.model }}
          MAX_USD: ${{ inputs.max_usd }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        # A race of one works in a worktree, so the loop's `setup` runs. The time limit comes before the job's own.
        # Exit code 1 is a run that missed its goal, which is a result and no failure of the job.
        run: ralph run --models "$MODEL" --max-usd "$MAX_USD" --max-time 5h --no-tui "$LOOP" || [ "$?" -eq 1 ]
      - name: Export the run and its work
        run: |
          branch=$(ralph report --json | node -p 'JSON.parse(fs.readFileSync(0)).worktree.branch')
          mkdir -p "$RUNNER_TEMP/results"
          ralph export > "$RUNNER_TEMP/results/${branch##*/}.json"
          git diff --binary HEAD "$branch" -- > "$RUNNER_TEMP/results/${branch##*/}.patch"
      - uses: actions/upload-artifact@v6
        with:
          name: results-${{ strategy.job-index }}
          path: ${{ runner.temp }}/results

  compare:
    needs: [pack, run]
    # One model's job may have failed, and the others are still worth ranking.
    if: ${{ !cancelled() && needs.pack.result == 'success' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/download-artifact@v7
        with:
          name: ralph
          path: ${{ runner.temp }}/ralph
      - uses: actions/download-artifact@v7
        with:
          pattern: results-*
          merge-multiple: true
          path: ${{ runner.temp }}/results
      - name: Install ralph
        run: npm install --global "$RUNNER_TEMP"/ralph/*.tgz
      - name: Rank the runs
        run: |
          shopt -s nullglob
          exports=("$RUNNER_TEMP"/results/*.json)
          if [ "${#exports[@]}" -eq 0 ]; then
            echo "::error::No model's job got as far as a run. Their logs say why."
            exit 1
          fi
          ralph compare --markdown "${exports[@]}" | tee -a "$GITHUB_STEP_SUMMARY"
