"""What the models' outputs mean, in output order. training/corpus/README.md defines each label."""

KEPT = (
    "fact",
    "preference",
    "episodic",
    "fact_in_request",
    "goal_set",
    "goal_update",
    "goal_done",
    "goal_drop",
)
NOT_KEPT = (
    "goal_list",
    "recall",
    "web",
    "recall_web",
    "knowledge",
    "task",
    "cancel",
    "chitchat",
    "transient",
    "world",
    "hypothetical",
    "quoted",
    "paste",
    "optout",
    "secret",
)
MESSAGE_LABELS = KEPT + NOT_KEPT

OUTSIDE, BEGINS, INSIDE = range(3)
ENTITY_TYPES = ("person", "project", "technology", "organisation", "place", "preference", "goal")
PREDICATES = (
    "none",
    "is",
    "lives_in",
    "from",
    "visited",
    "located_in",
    "works_at",
    "studies_at",
    "member_of",
    "customer_of",
    "works_on",
    "leads",
    "uses",
    "part_of",
    "likes",
    "dislikes",
    "knows",
    "aims_to",
)

# Columns of the token head. An entity tag is 0, or 1 + 2 * type, plus 1 after its first piece.
CLAIM_TAGS, LEANS, SUBJECT = slice(0, 3), 3, 4
ENTITY_TAGS = slice(5, 6 + 2 * len(ENTITY_TYPES))

# Columns of the pair head.
BESIDE, SAME, REPLACES, RETRACTS, ANSWERS, SAME_SLOT, ONE_VALUE = range(7)
SLOT_WIDTH = 128
