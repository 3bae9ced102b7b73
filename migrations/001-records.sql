-- Every table but `installation`, `audit_heads` and `jobs` is append-only: a correction adds a row. Each such row
-- belongs to one entry of its study's audit chain, whose digest covers the bytes of the row's other columns. So JSON
-- is kept as text, never as jsonb, and every join includes the study, so that a row which verification would not see
-- has no effect. `entry` is gapless and in commit order, which makes it the cursor of every list.

create domain id as text collate "C";

create function rfc3339(at timestamptz) returns text language sql stable
    return to_char(at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"');

create table installation (
    only_row boolean primary key default true check (only_row),
    secrets_fingerprint bytea not null
);

create table audit_heads (
    study id primary key,
    entry bigint not null,
    mac bytea not null,
    seal bytea not null -- so that the head cannot be moved back to an earlier entry
);

-- Opaque ids only: nothing here has to go when a subject is erased.
create table audit_log (
    study id not null,
    entry bigint not null,
    at timestamptz not null,
    actor id not null,
    action id not null,
    target id not null,
    note text not null,
    digest bytea not null,
    mac bytea not null,
    primary key (study, entry)
);
create index on audit_log (study, action, entry);
create index on audit_log (target);

create table studies (
    study id primary key,
    entry bigint not null,
    name text not null unique,
    created_at timestamptz not null
);

create table keys (
    study id not null references studies,
    entry bigint not null,
    id id primary key,
    digest bytea not null unique,
    role text not null check (role in ('admin', 'analyst', 'submitter', 'auditor')),
    name text,
    created_at timestamptz not null,
    expires_at timestamptz
);

create table key_revocations (
    study id not null,
    entry bigint not null,
    key id primary key references keys,
    at timestamptz not null
);

create table subjects (
    study id not null,
    entry bigint not null,
    id id primary key, -- a keyed digest of the study and the code
    code text not null,
    created_at timestamptz not null
);
create index on subjects (study, entry);

create table subject_versions (
    study id not null,
    entry bigint not null,
    subject id not null references subjects,
    attributes text not null,
    at timestamptz not null,
    primary key (subject, entry)
);

create table datasets (
    study id not null references studies,
    entry bigint not null,
    id id primary key,
    card text not null,
    layout text not null,
    created_at timestamptz not null
);

-- The rows of `upload_chunks` and `samples` belong to their upload's entry. That lets a large upload be written
-- before the chain is locked.
create table uploads (
    study id not null,
    entry bigint not null,
    id id primary key,
    dataset id,
    fields text not null,
    created_at timestamptz not null
);
create index on uploads (dataset) where dataset is not null;

-- The files as they were sent.
create table upload_chunks (
    study id not null,
    upload id not null,
    file bigint not null,
    position bigint not null,
    part text not null,
    name text not null,
    bytes bytea not null,
    primary key (upload, file, position)
);
alter table upload_chunks alter bytes set storage external;

create table samples (
    study id not null,
    upload id not null,
    position bigint not null,
    subject id, -- null for a side file, such as a blank, that several subjects share
    description text not null,
    layout text, -- null where it is the dataset's
    measurements bytea not null, -- little-endian doubles
    primary key (upload, position)
);
alter table samples alter measurements set storage external, alter layout set storage external;

create table models (
    study id not null references studies,
    entry bigint not null,
    id id primary key,
    name text not null,
    version bigint not null,
    dataset id references datasets,
    card text not null,
    findings text not null,
    artifact bytea not null,
    created_at timestamptz not null,
    unique (study, name, version)
);
alter table models alter artifact set storage external;

create table model_states (
    study id not null,
    entry bigint not null,
    model id not null references models,
    state text not null check (state in ('active', 'retired')),
    reason text,
    at timestamptz not null,
    primary key (model, entry)
);

create view models_now as
select m.*, coalesce((select state from model_states where study = m.study and model = m.id order by entry desc limit 1),
                     'candidate') as state
from models m;

create table gene_sets (
    study id not null references studies,
    entry bigint not null,
    id id primary key,
    name text,
    n_sets bigint not null,
    sets text not null,
    created_at timestamptz not null
);

create table analyses (
    study id not null references studies,
    entry bigint not null,
    id id primary key,
    dataset id not null references datasets,
    card text not null,
    findings text not null,
    created_at timestamptz not null
);
create index on analyses (study, entry);

-- The samples that a model or an analysis saw. What was found for a specimen stands with its first replicate.
create table sample_findings (
    study id not null,
    entry bigint not null,
    owner id not null,
    upload id not null,
    position bigint not null,
    subject id not null,
    findings text,
    primary key (owner, upload, position)
);

create table results (
    study id not null,
    entry bigint not null,
    id id primary key,
    subject id not null,
    model id not null,
    upload id not null,
    body text not null,
    created_at timestamptz not null
);
create index on results (study, entry);
create index on results (subject, entry);
create index on results (model, entry);

create table jobs (
    study id not null references studies,
    entry bigint not null, -- at which it was submitted
    id id primary key,
    kind text not null,
    actor id not null,
    request text not null,
    state text not null default 'queued' check (state in ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
    progress float8 not null default 0,
    attempts bigint not null default 0,
    lease id,
    lease_until timestamptz,
    result text,
    error text,
    input_at_fault boolean,
    created_at timestamptz not null,
    started_at timestamptz,
    finished_at timestamptz
);
create index on jobs (study, entry);
create index on jobs (created_at) where state in ('queued', 'running');
