//! Checking and copying the whole database, and taking a project out of it.

use std::path::Path;

use crossing_model::ProjectId;
use rusqlite::{Connection, OpenFlags};

use crate::{Change, Error, Store, refuse_newer};

impl Store {
    /// Reads every page.
    pub fn check(&self) -> Result<(), Error> {
        let finding: String = self.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if finding == "ok" { Ok(()) } else { Err(Error::Damaged(finding.replace('\n', " "))) }
    }

    /// Copies the database at `from` as it is at one moment, whoever is writing to it, and opens the copy.
    pub fn copy(from: &Path, to: &Path) -> Result<Self, Error> {
        let connection = Connection::open_with_flags(from, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        refuse_newer(&connection, from)?;
        connection.execute("VACUUM INTO CAST(? AS TEXT)", [to.as_os_str().as_encoded_bytes()])?;
        Self::open(to)
    }
}

impl Change<'_> {
    pub fn forget(&self, project: &ProjectId) -> Result<(), Error> {
        let sql = "SELECT tables.name FROM sqlite_schema tables, pragma_table_info(tables.name) columns
                   WHERE tables.type = 'table' AND columns.name = 'project'";
        let mut tables = self.transaction.prepare(sql)?;
        let tables: Vec<String> = tables.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        self.transaction.pragma_update(None, "defer_foreign_keys", true)?;
        for table in tables {
            self.run(&format!("DELETE FROM {table} WHERE project = ?"), [project.as_str()])?;
        }
        self.run("DELETE FROM projects WHERE id = ?", [project.as_str()])
    }
}
