#!/usr/bin/env bash
# Writes a release's fixtures into the current folder. Run it with that release's `segue` on the path:
#     write.sh CHECKOUT
set -euo pipefail
checkout=$1 out=$PWD
cd "$(mktemp -d)"
export SEGUE_HOME=home

cat > links.csv <<END
source,target
Pulp Fiction,Dick Dale
Pulp Fiction,Quentin Tarantino
Trainspotting (film),Iggy Pop
Trainspotting (film),Underworld (band)
Heat (1995 film),Moby
Heat (1986 film),Burt Reynolds
Blade Runner,Vangelis
Alien (film),Ridley Scott
Blade Runner,Ridley Scott
Iggy Pop,David Bowie
Moby,David Bowie
Lisbon,Fado
Amália Rodrigues,Fado
END
printf 'article,category\nPulp Fiction,1994 films\nBlade Runner,1982 films\nMoby,American musicians\n' > categories.csv
printf 'source,target\nBowie,David Bowie\n' > redirects.csv
cat > films.csv <<END
item,title,year,creator,tags,description
f1,Pulp Fiction,1994,Quentin Tarantino,crime|comedy,Two hit men and a boxer
f2,Trainspotting,1996,Danny Boyle,drama,
f3,Fuego contra fuego,,,crime,
f4,Blade Runner,1982,Ridley Scott,sci-fi,
f5,Our Summer Video,2020,,family,
f6,Alien,1979,Ridley Scott,sci-fi|horror,
END
cat > stars.csv <<END
user,item,rating,timestamp
ann,f1,5,2024-01-02
ann,f2,4.5,2024-01-03
ann,f4,1,2024-01-04
bob,f3,4,2024-02-01
bob,f4,5,2024-02-02
bob,f6,5,2024-02-03
cat,f1,4,2024-03-01
cat,f5,3,2024-03-02
END
printf 'user,age\nann,31\nbob,45\n' > users.csv
cat > plays.csv <<END
user,article,plays
u1,Iggy Pop,40
u1,David Bowie,12
u2,Moby,7
u2,Vangelis,90
u2,Underworld (band),3
u3,Dick Dale,5
u3,Amália Rodrigues,8
u3,A Band With No Page,2
END
printf 'item,article\nf3,Heat (1995 film)\nf5,-\n' > corrections.csv
cat > ratings.csv <<END
Date,Name,Year,Letterboxd URI,Rating
2024-03-05,Trainspotting,1996,https://boxd.it/a,5
2024-06-11,Der Blade Runner,1982,https://boxd.it/b,4.5
END

segue vocab import links.csv --categories categories.csv --redirects redirects.csv
segue domain add films stars.csv --items films.csv --users users.csv --credit "A film club"
segue domain add music plays.csv
segue domain correct films corrections.csv
segue build --strategy ease:penalty=7 --strategy bridge:factors=8,smoothing=1,taste=2

exports=$checkout/tests/log/exports
segue log add ratings.csv "$exports"/{goodreads,lastfm,letterboxd,bookmarks,gpx,mbox,flickr} "$exports"/icalendar/google.ics
segue log correct "Der Blade Runner" "Blade Runner"
segue log like "Iggy Pop"
segue log dislike Moby
segue log seen "A Band With No Page"
segue log share letterboxd friends
segue recommend music > /dev/null
segue log export "$out/backup.jsonl"
segue log export "$out/for-friends.jsonl" --for friends
segue log add "$out/for-friends.jsonl" --log robin
segue serve token add robin | grep -o 'segue_[A-Za-z0-9_-]*' | head -1 > "$out/token.txt"

rm -rf home/{gazetteer,starter}
python -m zipfile -c "$out/home.zip" home

# Each page's examples, without its prose.
python - "$checkout" "$out" <<'END'
import re, sys
from pathlib import Path

checkout, out = map(Path, sys.argv[1:])
(out / "examples").mkdir(exist_ok=True)
for page in [checkout / "README.md", *checkout.glob("docs/*.md")]:
    found = re.findall(r"(?:<!-- not run: .+ -->\n)?^```(?:sh|python)\n(?s:.*?)^```\n", page.read_text("utf-8"), re.M)
    if found:
        (out / "examples" / page.name).write_text("\n".join(found), "utf-8")
END
