"""Words that programmers use for one another, so that a question need not guess the author's choice."""

from bearings.search.words import stem

_GROUPS = """
add insert append push put register
remove delete erase drop discard purge unlink
create make build construct generate new
destroy free release dispose cleanup teardown
get fetch retrieve obtain
find search lookup locate seek
choose pick select decide determine
compute calculate evaluate
check verify validate ensure
start begin launch spawn
stop halt terminate kill shutdown abort cancel
finish complete done end
run execute invoke perform
read load
write save store persist
send emit dispatch publish transmit
receive recv accept
change modify update mutate alter
convert transform translate coerce
parse decode deserialize unmarshal
encode serialize marshal
format render print display show
merge combine join concat
split divide partition
copy clone duplicate
clear reset
init initialize setup prepare
error failure fail exception
wait block sleep delay stall
recover restore replay
limit max maximum cap
size length len count
folder directory dir
config configuration settings options preferences
argument arg parameter param
message msg
context ctx
source src
destination dest dst
temporary temp tmp
number num
index idx
command cmd
database db
handle process
notify signal wake
compare cmp diff
sort order
iterate walk traverse visit
old stale obsolete outdated expired
permission authorize access
authenticate login auth
normalize canonicalize
lock mutex
callback handler listener hook
"""


def _synonyms() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for group in _GROUPS.strip().split("\n"):
        stems = [stem(word) for word in group.split()]
        for word in stems:
            found.setdefault(word, []).extend(other for other in stems if other != word)
    return found


SYNONYMS = _synonyms()
"""By stem."""
