scheduler_settings:
  - {expect: column_values_to_be_in_set, column: scope, value_set: [cluster, partition, qos], severity: fail}

account_shares:
  - {expect: column_values_to_be_between, column: shares, min_value: 0}
  - name: accounts_are_listed_once
    problem: are an account's own row, of which there should be only one
    expect: column_values_to_be_between
    expression: if(user_id is null, count(*) over (partition by cluster, account, user_id), null)
    max_value: 1
