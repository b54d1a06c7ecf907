package dbtools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/paddock-run/paddock/internal/core/api"
)

// DefaultLimit is the usual cap on the rows of a result.
const DefaultLimit = 1000

// ErrOutcomeUnknown marks a failure after the SQL was sent and before the server said how it ended.
var ErrOutcomeUnknown = errors.New("it is not known whether the SQL was committed; look before you run it again")

// A Request is SQL to run.
type Request struct {
	Database, SQL string
	// Limit caps the rows of each result. Zero is no cap.
	Limit int
}

// A Sink takes results as they arrive: for each statement Begin, its rows, and unless it fails End.
type Sink interface {
	Begin(columns []string) error
	// Row must not keep the slice.
	Row(cells []Cell) error
	End(Outcome) error
	Notice(ServerMessage)
}

// An Outcome ends one result.
type Outcome struct {
	// Command is the server's tag, such as "INSERT 0 3", and nil if the cap stopped the statement.
	Command   *string `json:"command"`
	Rows      int     `json:"row_count"`
	Truncated bool    `json:"truncated"`
}

func (r Request) check() error {
	switch {
	case strings.TrimSpace(r.SQL) == "":
		return api.Usagef("the SQL is empty")
	case strings.ContainsRune(r.SQL, 0):
		return api.Usagef("the SQL holds a NUL byte; is it text in UTF-8?")
	case r.Limit < 0 || r.Limit >= math.MaxInt32:
		return api.Usagef("the limit is %d; give a number of rows, or 0 for all", r.Limit)
	}
	return nil
}

// Query runs one statement in a read-only transaction that is never committed.
func (c Cluster) Query(ctx context.Context, request Request, sink Sink) error {
	if err := request.check(); err != nil {
		return err
	}
	conn, err := c.connect(ctx, c.Reader.To(request.Database), c.StatementTimeout)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	// Once a transaction has read, it can no longer be made writable.
	if _, err := conn.Exec(ctx, "begin read only; select 1"); err != nil {
		return err
	}
	// The server itself stops one row past the cap, which tells whether there are more.
	execute := &pgproto3.Execute{}
	if request.Limit > 0 {
		execute.MaxRows = uint32(request.Limit) + 1
	}
	// Parse takes one statement only, so `COMMIT; DELETE …` cannot leave the transaction.
	results := resultReader{conn: conn.PgConn(), sink: sink, limit: request.Limit, stopAtLimit: true}
	return results.exchange(ctx, &pgproto3.Parse{Query: request.SQL}, &pgproto3.Bind{}, &pgproto3.Describe{ObjectType: 'P'}, execute, &pgproto3.Sync{})
}

// Execute runs statements as the database's owner, in one transaction unless they manage their own.
func (c Cluster) Execute(ctx context.Context, request Request, sink Sink) error {
	if err := request.check(); err != nil {
		return err
	}
	login, declared := c.Login(request.Database)
	conn, err := c.connect(ctx, login, c.StatementTimeout)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if !declared {
		if _, err := conn.Exec(ctx, `select set_config('role', pg_get_userbyid(datdba), false) from pg_database
			where datname = current_database() and pg_has_role(datdba, 'member')`); err != nil {
			return err
		}
	}
	results := resultReader{conn: conn.PgConn(), sink: sink, limit: request.Limit}
	if err := results.exchange(ctx, &pgproto3.Query{String: request.SQL}); results.refused {
		return err
	} else if err != nil {
		return fmt.Errorf("%w; %w", err, ErrOutcomeUnknown)
	}
	if conn.PgConn().TxStatus() != 'I' {
		return errors.New("the SQL left a transaction open, so that was rolled back; end it with COMMIT")
	}
	return nil
}

// A resultReader speaks the protocol itself, since pgx cannot ask for a limited number of rows.
type resultReader struct {
	conn  *pgconn.PgConn
	sink  Sink
	limit int
	// stopAtLimit abandons the statement, where otherwise its other rows are read and dropped.
	stopAtLimit bool

	// refused is true once it is sure that the statement has failed, and isBinary while its rows cannot be shown.
	refused, isBinary bool

	begun   bool
	types   []uint32
	cells   []Cell
	outcome Outcome
}

const cancelPatience = 3 * time.Second

func (r *resultReader) exchange(ctx context.Context, messages ...pgproto3.FrontendMessage) error {
	for _, message := range messages {
		r.conn.Frontend().Send(message)
	}
	if err := r.conn.Frontend().Flush(); err != nil {
		return err
	}
	// Merely hanging up would leave the statement to run on and commit.
	defer context.AfterFunc(ctx, r.cancel)()
	for {
		message, err := r.conn.ReceiveMessage(context.Background())
		if err != nil {
			return err
		}
		if _, ready := message.(*pgproto3.ReadyForQuery); ready {
			return nil
		}
		if err := r.take(message); err != nil {
			return err
		}
		if r.stopAtLimit && r.outcome.Truncated {
			return r.end("")
		}
	}
}

func (r *resultReader) cancel() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelPatience)
	defer cancel()
	_ = r.conn.Conn().SetReadDeadline(time.Now().Add(cancelPatience))
	_ = r.conn.CancelRequest(ctx)
}

func (r *resultReader) take(message pgproto3.BackendMessage) error {
	switch message := message.(type) {
	case *pgproto3.RowDescription:
		names, types := make([]string, len(message.Fields)), make([]uint32, len(message.Fields))
		for i, field := range message.Fields {
			names[i], types[i] = string(field.Name), field.DataTypeOID
			if field.Format == pgtype.BinaryFormatCode {
				return r.passOver("a binary cursor cannot be shown; leave out BINARY")
			}
		}
		return r.begin(names, types)
	case *pgproto3.DataRow:
		return r.row(message.Values...)
	case *pgproto3.CopyOutResponse:
		if message.OverallFormat == pgtype.BinaryFormatCode {
			return r.passOver("a binary COPY cannot be shown; use `paddock db psql`")
		}
		return r.begin([]string{"copy"}, []uint32{pgtype.TextOID})
	case *pgproto3.CopyData:
		return r.row(bytes.TrimSuffix(message.Data, []byte("\n")))
	case *pgproto3.CopyInResponse:
		r.refused = true
		return api.Usagef("COPY FROM STDIN has nothing to read here; use `paddock db psql -- -f FILE`")
	case *pgproto3.CommandComplete:
		return r.end(string(message.CommandTag))
	case *pgproto3.EmptyQueryResponse:
		return r.end("")
	case *pgproto3.NoticeResponse:
		r.sink.Notice(*Explain(pgconn.ErrorResponseToPgError((*pgproto3.ErrorResponse)(message))))
	case *pgproto3.ErrorResponse:
		r.refused = message.SeverityUnlocalized == "ERROR"
		return pgconn.ErrorResponseToPgError(message)
	}
	return nil
}

// passOver drops rows that cannot be shown. Statements that write go on at the server whatever is done here.
func (r *resultReader) passOver(why string) error {
	if r.stopAtLimit {
		return api.Usagef("%s", why)
	}
	r.isBinary = true
	r.sink.Notice(ServerMessage{Severity: "NOTICE", Code: "00000", Message: why})
	return nil
}

func (r *resultReader) begin(names []string, types []uint32) error {
	r.begun, r.types = true, types
	return r.sink.Begin(names)
}

func (r *resultReader) row(values ...[]byte) error {
	if r.isBinary {
		return nil
	} else if r.limit > 0 && r.outcome.Rows == r.limit {
		r.outcome.Truncated = true
		return nil
	}
	r.outcome.Rows++
	r.cells = r.cells[:0]
	for i, value := range values {
		r.cells = append(r.cells, newCell(value, r.types[i]))
	}
	return r.sink.Row(r.cells)
}

func (r *resultReader) end(tag string) error {
	if !r.begun {
		if err := r.begin([]string{}, nil); err != nil {
			return err
		}
	}
	outcome := r.outcome
	outcome.Command = optional(tag)
	r.begun, r.isBinary, r.outcome = false, false, Outcome{}
	return r.sink.End(outcome)
}
