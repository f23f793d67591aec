"""Small outputs of scontrol, sshare and sacctmgr that describe a scheduler, by the option that loads each."""

CONFIG = """Configuration data as of 2026-01-05T10:00:00
AccountingStorageEnforce = associations,qos
AccountingStorageHost   = db.example.org
BOOT_TIME               = 2026-01-01T00:00:00
ClusterName             = campus
PreemptExemptTime       = 00:00:00
PriorityFlags           =
PriorityParameters      = (null)
PriorityType            = priority/multifactor
PriorityWeightQOS       = 500
PriorityWeightTRES      = CPU=1,GRES/gpu=10
SchedulerType           = sched/backfill
SelectType              = select/cons_tres
SLURM_VERSION           = 22.05.8

Slurmctld(primary) at head is UP
"""
SHARES = """Account|User|Partition|RawShares|RawUsage|FairShare
root||||777|
 root|root||1|0|1.000000
 science|||10|777|
  secret_lab|||parent|777|
   secret_lab|zelda_q||parent|700|0.250000
   secret_lab|zelda_q|gpu|3|77|0.500000
  science|bo||0|0|0.750000
 zelda_q|||2|0|
  zelda_q|zelda_q||1|0|0.750000
"""
PARTITION = """PartitionName={}
   AllowGroups=ALL AllocNodes=ALL
   Nodes=gpu[01-02]
   PriorityJobFactor={} PriorityTier={} RootOnly=NO
   State=UP TotalCPUs=16 TotalNodes=2

"""
PARTITIONS = PARTITION.format("gpu", 20, 1) + PARTITION.format("urgent", 1, 15)
QOS = """Name|Priority|GraceTime|Flags|UsageFactor|MaxWall
normal|0|00:00:00||1.000000|
vip_queue|100|00:00:00|DenyOnLimit,NoDecay|2.500000|
"""
OUTPUTS = {"slurm_config": CONFIG, "shares": SHARES, "partitions": PARTITIONS, "qos": QOS}


def save_outputs(folder, **texts):
    """Write these outputs, or else all four. Returns the options that load them."""
    folder.mkdir(exist_ok=True)
    for option, text in (texts or OUTPUTS).items():
        (folder / f"{option}.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return {option: folder / f"{option}.txt" for option in texts or OUTPUTS}
