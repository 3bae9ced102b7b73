create table evaluations (
    study id not null references studies,
    entry bigint not null,
    id id primary key,
    model id not null references models,
    dataset id not null references datasets,
    card text not null,
    findings text not null,
    created_at timestamptz not null
);
create index on evaluations (model, entry);

-- The runs of control materials, each under one model.
create table controls (
    study id not null,
    entry bigint not null,
    id id primary key,
    model id not null,
    upload id not null,
    batch text,
    material text not null,
    outcome text not null check (outcome in ('passed', 'failed')),
    body text not null,
    created_at timestamptz not null
);
create index on controls (model, entry);
create index on controls (model, material, entry);
create index on controls (model, batch) where outcome = 'failed';

-- Each change of a model's state, with who made it and how long it held.
create view model_periods as
select s.study, s.entry, s.model, s.state, s.reason, s.at, a.actor, a.note,
       (select at from model_states where study = s.study and model = s.model and entry > s.entry order by entry limit 1)
           as until
from model_states s join audit_log a using (study, entry);
