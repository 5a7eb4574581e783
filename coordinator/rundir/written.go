package rundir

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// content is the name, size and checksum of a file.
type content = pb.StoreRecord_Written_File

// summer adds what is written to it to a content. A CRC is enough to notice an edit, and costs little beside the writing.
type summer struct{ *content }

func (s summer) Write(p []byte) (int, error) {
	s.Size += int64(len(p))
	s.Crc32C = crc32.Update(s.Crc32C, crc32.MakeTable(crc32.Castagnoli), p)
	return len(p), nil
}

func checksum(name, text string) *content {
	c := &content{Name: name}
	_, _ = io.WriteString(summer{c}, text) // never fails
	return c
}

func sameContent(a, b *content) bool {
	return a.GetName() == b.GetName() && a.GetSize() == b.GetSize() && a.GetCrc32C() == b.GetCrc32C()
}

// read returns the content of a regular file, and nil if there is anything else by that name.
func (d *Dir) read(name string) (*content, error) {
	if info, err := os.Lstat(d.Path(name)); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	f, err := os.Open(d.Path(name))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	c := &content{Name: name}
	_, err = io.Copy(summer{c}, f)
	return c, err
}

func (d *Dir) exists(name string) bool {
	_, err := os.Lstat(d.Path(name))
	return err == nil
}

// author is who gave a file its present content.
type author int

const (
	absent      author = iota // there is no such file
	user                      // it is never touched
	coordinator               // it may be replaced or deleted
	unknown                   // it is older than the list of written files, and may be renamed
)

func (d *Dir) author(name string) (author, *content, error) {
	c, err := d.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return absent, nil, nil
	}
	switch i := slices.IndexFunc(d.written.Files, func(f *content) bool { return sameContent(f, c) }); {
	case err != nil || i < 0:
		return user, c, err
	case d.written.Files[i].GetInherited():
		return unknown, c, nil
	}
	return coordinator, c, nil
}

func (d *Dir) inTheWay(name string) error {
	if slices.ContainsFunc(d.written.GetFiles(), func(f *content) bool { return f.GetName() == name }) {
		return d.conflict("a %s that has been changed since phasescan wrote it; move it away, and try again", name)
	}
	return d.conflict("a %s that phasescan did not write, and would overwrite; move it away, or choose another directory", name)
}

// checkFiles refuses to go on if any of these files is a user's.
func (d *Dir) checkFiles(names []string) error {
	for _, name := range names {
		if by, _, err := d.author(name); err != nil {
			return err
		} else if by == user {
			return d.inTheWay(name)
		}
	}
	return nil
}

// readWritten reads the list of written files. Where an earlier release kept none, or it is damaged, the files that are there stand in.
func (d *Dir) readWritten() (err error) {
	if d.written, err = d.Store.Written(); d.written != nil || err != nil {
		return err
	}
	d.written = new(pb.StoreRecord_Written)
	ids, err := d.Store.IDs()
	if err != nil {
		return err
	}
	var inherited []string
	client, worker := access.Client.FileName(), access.Worker.FileName()
	listened := d.exists("store") && d.exists(client) && d.exists(worker)
	if listened || len(ids) > 0 {
		inherited = []string{client, worker, LinkFile}
	}
	if len(ids) == 1 {
		// A long-lived coordinator always leaves access files, and never a run's.
		_, source, _ := d.Store.Peek(ids[0])
		if yaml, _ := d.read(SweepFile); sameContent(yaml, checksum(SweepFile, source)) {
			d.written.Files, d.written.Run = []*content{yaml}, ids[0]
		} else if d.exists(BoundariesFile) && d.exists(SVGFile) || d.exists(SweepFile) && !listened || d.Store.AwaitsOutputs(ids[0]) {
			d.written.Run = ids[0]
		}
	}
	if d.written.Run != "" {
		inherited = append(inherited, outputs...)
	}
	for _, name := range inherited {
		if c, err := d.read(name); err == nil && c != nil {
			c.Inherited, d.written.Files = true, append(d.written.Files, c)
		}
	}
	return nil
}

// record adds contents to the list of written files, and stores the list if that differs from what is stored.
func (d *Dir) record(added ...*content) error {
	for _, c := range added {
		d.written.Files = append(slices.DeleteFunc(d.written.Files, func(f *content) bool { return sameContent(f, c) }), c)
	}
	if stored, _ := d.Store.Written(); proto.Equal(stored, d.written) {
		return nil
	}
	return d.Store.SetWritten(d.written)
}

// remove deletes a file if a coordinator wrote it.
func (d *Dir) remove(name string) error {
	if !slices.ContainsFunc(d.written.Files, func(f *content) bool { return f.GetName() == name }) {
		return nil
	}
	if by, _, err := d.author(name); by != coordinator {
		return err
	}
	return os.Remove(d.Path(name))
}

// tagged puts a tag before a name's extension.
func tagged(name, tag string) string {
	return strings.TrimSuffix(name, filepath.Ext(name)) + "." + tag + filepath.Ext(name)
}

// setAside gives a file of unknown authorship a free name, such as results.earlier.csv.
func (d *Dir) setAside(name string) error {
	if by, _, err := d.author(name); by != unknown {
		return err
	}
	free := tagged(name, "earlier")
	for n := 2; d.exists(free); n++ {
		free = tagged(name, fmt.Sprint("earlier-", n))
	}
	d.use.Log.Warn("a file is kept under another name, since there is no record to show whether it was edited", "file", d.Path(name), "now", free)
	return os.Rename(d.Path(name), d.Path(free))
}
