package inspect

import (
	"context"
	"fmt"

	"cycler/pkg/git"
	"cycler/pkg/model"
	"cycler/pkg/proc"
	"cycler/pkg/state"
)

// place is where an executable was started: a repo, which may be a run's worktree.
type place struct {
	repo git.Repo
	home state.Home
	run  *model.Run // nil in a user's own checkout
}

func locate(ctx context.Context, env proc.Env, dir string) (place, error) {
	root, err := git.Repo{Dir: dir, Env: env}.Root(ctx)
	if err != nil {
		return place{}, fmt.Errorf("%w\nfix: run it in a git checkout or worktree", err)
	}
	here := place{repo: git.Repo{Dir: root, Env: env}}
	home, key, ok := state.Locate(root)
	if !ok {
		return here, nil
	}
	// From within a submodule, it is still the run's worktree that counts.
	here.home, here.repo.Dir = home, home.Worktree(key)
	if here.run, err = home.Run(key); err != nil {
		return place{}, fmt.Errorf("reading the record of %s: %w\nfix: run advance, which repairs it", key, err)
	}
	return here, nil
}

// AuditHere audits the run whose worktree holds dir.
func AuditHere(ctx context.Context, env proc.Env, dir string) ([]model.AuditCheck, error) {
	here, err := locate(ctx, env, dir)
	if err != nil {
		return nil, err
	}
	if here.run == nil {
		return nil, fmt.Errorf("%s is no worktree of a run, so it has no contract to be held against\n"+
			"fix: run audit in a folder under ~/.cycler/worktrees", here.repo.Dir)
	}
	tree, err := here.repo.Tree(ctx)
	if err != nil {
		return nil, err
	}
	return Audit(ctx, here.repo, here.run, tree)
}
