# Every key that cycler reads. Copy what you need to ~/.config/cycler/config.yaml, which
# /cycler:start makes for you. docs/config.md has the defaults; most values here are examples.

linear:
  client_id: 0123456789abcdef0123456789abcdef
  client_secret: ""             # only to sign in with no browser
  states:
    started: In Progress
    review: In Review
    approved: Ready to Merge
    blocked: Blocked

github:
  token: ""                     # empty: GH_TOKEN, else `gh auth token`
  api_url: https://api.github.com
  allowed_owners: [acme]        # whose repositories a project's `Repo:` line may clone

repo:
  path: ~/code/shop
  base: main
  branch_prefix: cycler/
  github: acme/shop

# More repositories. `repo` takes these keys too.
repos:
  - name: billing
    url: git@github.com:acme/billing.git   # cloned on first use; or give a path
    base: develop
    teams: [PAY]
    projects: [Invoices]
    labels: [billing]
    verify:                     # replaces the top-level keys that it names
      steps:
        - run: make check
    worktree:
      bootstrap: make deps

# An issue's label chooses its skill. The first match wins.
workflows:
  default: /cycler:workflow-feature
  regression: /cycler:workflow-bug
  needs-review: /cycler:workflow-review

dispatch:
  runtime: claude
  fallback: codex               # carries on when the first is at its usage limit
  command: ""                   # your own template: {workflow} {issue} {title} {url} {session} {settings}
  permission_mode: auto
  path_prepend: [~/.local/bin]
  max_concurrent: 1
  max_attempts: 3
  max_open_prs: 5
  start_grace_seconds: 300
  stage_timeout_seconds: 1800
  cooldown_fallback_minutes: 60

# The gate, for a repo that has no .claude/harness/gate.sh.
verify:
  steps:
    - when: ["web/**"]
      run: npm --prefix web test
      notes: Update snapshots with `npm --prefix web test -- -u`.
    - when: ["**/*.go", go.mod]
      run: go vet ./... && go test ./...
  test_paths: ["**/*_test.go", "web/spec/**"]
  allow_secrets: [web/.env.test, "testdata/keys/**"]
  timeout_seconds: 1800

worktree:
  link_workspace: false
  copy: [.env, config/local.json]
  bootstrap: npm --prefix web ci

# What a small change on the inline track may touch.
escape_hatch:
  max_files: 8
  paths: ["migrations/**", "src/auth/**"]

runtimes:
  codex:
    bin: ~/.local/bin/codex
    args: [-c, model_reasoning_effort=high]
    model: ""                   # empty: the CLI's own choice
    env:
      CODEX_API_KEY: ""         # the only way in for an API key

review:
  publish: true
  runtime: claude
  model: opus
  lenses:
    test-gaps: {runtime: claude, model: haiku}

steering:
  plan_first: false
  bots: ["dependabot[bot]"]
  max_rounds: 3

skills:
  - source: ~/skills            # or owner/repo@commit
    paths: [testing]

budget:
  daily_usd: 40
  daily_tokens: 50_000_000
  run_usd: 10
  reserve_percent: 20

notify:
  desktop: true
  slack:
    webhook_url: ""
  discord:
    webhook_url: ""
  telegram:
    token: ""
    chat_id: ""
    commands: false

sweeps:
  enabled: false
  tasks: [lint-cleanup, dead-code]
  dir: ~/.config/cycler/sweeps
  max_files: 20
  max_minutes: 45
  max_tokens: 5_000_000

launchd:
  label: dev.cycler.linear
