package fakegithub

import (
	"errors"
	"slices"
	"time"
)

// Comment is a comment in the conversation or in a thread. A login that ends in "[bot]" is a bot's.
type Comment struct {
	ID           int64
	Author, Body string
	At           time.Time
	Eyes         bool // Viewer has reacted with 👀

	// Only in a thread.
	Thread   int64 // the thread's first comment, which may be this one
	Review   int64
	Commit   string
	Path     string
	Line     int
	Resolved bool // on the first comment
}

// ReviewState is what a review concluded.
type ReviewState string

// The states of a review.
const (
	Approved         ReviewState = "APPROVED"
	ChangesRequested ReviewState = "CHANGES_REQUESTED"
	Commented        ReviewState = "COMMENTED"
	Pending          ReviewState = "PENDING"
)

// Review is a review. As on GitHub, a lone comment or reply in a thread comes in one with no Body.
type Review struct {
	ID           int64
	Author, Body string
	State        ReviewState
	Commit       string
	At           time.Time
	Eyes         bool
}

// Thread returns the comments of the thread that began with the comment id.
func (p Pull) Thread(id int64) []Comment {
	return slices.DeleteFunc(slices.Clone(p.ReviewComments), func(c Comment) bool { return c.Thread != id })
}

// Comment adds to a pull request's conversation as login, and returns the comment's id.
func (r *Repo) Comment(number int, login, body string) int64 {
	defer r.server.lock()()
	return r.comment(r.pull(number), login, body).ID
}

// Review submits a review with no threads as login, and returns its id.
func (r *Repo) Review(number int, login string, state ReviewState, body string) int64 {
	defer r.server.lock()()
	p := r.pull(number)
	return r.review(p, Review{Author: login, State: state, Body: body, Commit: p.HeadCommit}).ID
}

// StartThread comments on a new-side line of the diff as login, and returns the comment's id.
func (r *Repo) StartThread(number int, login, path string, line int, body string) int64 {
	defer r.server.lock()()
	p := r.pull(number)
	must(0, r.checkPlace(p, p.HeadCommit, place{Path: path, Line: line}))
	review := r.review(p, Review{Author: login, State: Commented, Commit: p.HeadCommit})
	return r.inThread(p, review, Comment{Path: path, Line: line, Body: body}).ID
}

// ReplyInThread answers in a thread as login, and returns the comment's id.
func (r *Repo) ReplyInThread(number int, thread int64, login, body string) int64 {
	defer r.server.lock()()
	return must(r.answer(r.pull(number), thread, login, body)).ID
}

// DeleteThread deletes a thread with all its comments.
func (r *Repo) DeleteThread(number int, thread int64) {
	defer r.server.lock()()
	p := r.pull(number)
	p.ReviewComments = slices.DeleteFunc(p.ReviewComments, func(c Comment) bool { return c.Thread == thread })
}

func (r *Repo) comment(p *Pull, login, body string) Comment {
	c := Comment{ID: r.server.nextID(), Author: login, Body: body, At: r.server.now()}
	p.Comments = append(p.Comments, c)
	return c
}

func (r *Repo) review(p *Pull, review Review) Review {
	review.ID, review.At = r.server.nextID(), r.server.now()
	p.Reviews = append(p.Reviews, review)
	return review
}

func (r *Repo) inThread(p *Pull, review Review, c Comment) Comment {
	c.ID, c.Author, c.At, c.Review, c.Commit = r.server.nextID(), review.Author, review.At, review.ID, review.Commit
	if c.Thread == 0 {
		c.Thread = c.ID
	}
	p.ReviewComments = append(p.ReviewComments, c)
	return c
}

func (r *Repo) answer(p *Pull, thread int64, login, body string) (Comment, error) {
	comments := p.Thread(thread)
	if len(comments) == 0 {
		return Comment{}, errors.New("in_reply_to must be the first comment of a thread")
	}
	review := r.review(p, Review{Author: login, State: Commented, Commit: p.HeadCommit})
	return r.inThread(p, review, Comment{Thread: thread, Path: comments[0].Path, Line: comments[0].Line, Body: body}), nil
}
