package inspect

import (
	"context"
	"slices"

	"cycler/pkg/git"
	"cycler/pkg/model"
)

// Changes returns what a run answers for in a tree: all that differs from its base, less the
// files that only people's commits changed.
func Changes(ctx context.Context, repo git.Repo, run *model.Run, tree string) ([]model.Change, error) {
	ours, _, err := attribute(ctx, repo, run, tree)
	return ours, err
}

func attribute(ctx context.Context, repo git.Repo, run *model.Run, tree string) (ours []model.Change, theirs []string, err error) {
	changes, err := repo.Changes(ctx, run.BaseCommit, tree)
	if err != nil || len(run.Progress.Kept) == 0 {
		return changes, nil, err
	}
	byPeople, byRun, err := touched(ctx, repo, run, tree)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range changes {
		names := paths([]model.Change{c})
		if slices.ContainsFunc(names, func(path string) bool { return byRun[path] || !byPeople[path] }) {
			ours = append(ours, c)
		} else {
			theirs = append(theirs, names...)
		}
	}
	return ours, theirs, nil
}

// touched says who has changed which files since the base. The tree counts as the run's next
// commit, which during a merge has two parents.
func touched(ctx context.Context, repo git.Repo, run *model.Run, tree string) (byPeople, byRun map[string]bool, err error) {
	parents := []string{"HEAD"}
	merging, err := repo.Merging(ctx)
	if err != nil {
		return nil, nil, err
	}
	if merging {
		parents = append(parents, "MERGE_HEAD")
	}

	byPeople, byRun = map[string]bool{}, map[string]bool{}
	differsFrom := map[string]int{}
	for _, parent := range parents {
		changes, err := repo.Changes(ctx, parent, tree)
		if err != nil {
			return nil, nil, err
		}
		for _, path := range paths(changes) {
			if differsFrom[path]++; differsFrom[path] == len(parents) {
				byRun[path] = true
			}
		}
		commits, err := repo.Log(ctx, run.BaseCommit, parent)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range commits {
			by := byRun
			if slices.Contains(run.Progress.Kept, c.ID) {
				by = byPeople
			}
			if err := markTouched(ctx, repo, c.ID, by); err != nil {
				return nil, nil, err
			}
		}
	}
	return byPeople, byRun, nil
}

func markTouched(ctx context.Context, repo git.Repo, commit string, set map[string]bool) error {
	files, err := repo.Touched(ctx, commit)
	for _, path := range files {
		set[path] = true
	}
	return err
}
