-- The pixels of a dataset's images: each sample's fields of view one after another, in chunks. Like `samples`, the rows
-- belong to their upload's entry.
create table sample_pixels (
    study id not null,
    upload id not null,
    position bigint not null,
    chunk bigint not null,
    bytes bytea not null,
    primary key (upload, position, chunk)
);
alter table sample_pixels alter bytes set storage external;

-- A dataset's card after each upload that was appended to it.
create table dataset_versions (
    study id not null,
    entry bigint not null,
    dataset id not null references datasets,
    card text not null,
    at timestamptz not null,
    primary key (dataset, entry)
);

create view datasets_now as
select study, entry, id, layout, created_at,
       coalesce((select card from dataset_versions where study = d.study and dataset = d.id order by entry desc limit 1),
                card) as card
from datasets d;
