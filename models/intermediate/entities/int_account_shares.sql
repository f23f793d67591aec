-- One row for each account, and for each user in an account.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as account,
    null::varchar as user_id,
    null::varchar as parent_account,
    null::bigint as shares,
    null::boolean as uses_parent_shares,
    null::varchar as virtual_cluster
where false
{{ union_sources('account_shares') }}
