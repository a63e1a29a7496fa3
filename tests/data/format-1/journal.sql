BEGIN TRANSACTION;
CREATE TABLE events (time REAL, owner TEXT, record TEXT, type TEXT, detail TEXT);
INSERT INTO "events" VALUES(1.79818978092107272142e+09,'/srv/errata-fixture/shop/.git','r-gm05a5','saved','');
INSERT INTO "events" VALUES(1.79818978097597789765e+09,'/srv/errata-fixture/shop/.git','r-3g3f5q','saved','');
INSERT INTO "events" VALUES(1.79818978099069929125e+09,'','r-65dkrn','saved','');
INSERT INTO "events" VALUES(1.79818978100319480902e+09,'/srv/errata-fixture/shop/.git','d-10vrr4','saved','');
INSERT INTO "events" VALUES(1.79818978102286911014e+09,'/srv/errata-fixture/shop/.git','l-2ahecc','saved','');
INSERT INTO "events" VALUES(1.79818978104547405249e+09,'/srv/errata-fixture/shop/.git','l-2ahecc','resolved','claude_md');
INSERT INTO "events" VALUES(1.79818978105485343926e+09,'/srv/errata-fixture/shop/.git','l-4sq10d','saved','');
INSERT INTO "events" VALUES(1.79818978107015657423e+09,'/srv/errata-fixture/shop/.git','c-arc0yd','saved','');
INSERT INTO "events" VALUES(1.79818978109881448743e+09,'/srv/errata-fixture/shop/.git','c-arc0yd','saved','');
INSERT INTO "events" VALUES(1.79818978110895752908e+09,'/srv/errata-fixture/shop/.git','r-mh7n5g','saved','');
INSERT INTO "events" VALUES(1.79818978112475633623e+09,'','r-dkbrvg','saved','');
INSERT INTO "events" VALUES(1.79818978117933177948e+09,'/srv/errata-fixture/shop/.git','','noticed','no, I told you to add a dependency with pnpm');
INSERT INTO "events" VALUES(1.79818978118827342985e+09,'/srv/errata-fixture/shop/.git','r-3g3f5q','blocked','runs `npm i x`');
INSERT INTO "events" VALUES(1.79818978119000101091e+09,'/srv/errata-fixture/shop/.git','r-3g3f5q','complied','');
INSERT INTO "events" VALUES(1.79818978119108104701e+09,'/srv/errata-fixture/shop/.git','r-3g3f5q','lifted','');
INSERT INTO "events" VALUES(1.79818978119418478012e+09,'/srv/errata-fixture/shop/.git','r-3g3f5q','repeated','');
INSERT INTO "events" VALUES(1.7981897812009830475e+09,'/srv/errata-fixture/shop/.git','','reported','');
CREATE TABLE sessions (
    session TEXT, key TEXT, value TEXT, time REAL, PRIMARY KEY (session, key)
) WITHOUT ROWID;
INSERT INTO "sessions" VALUES('frozen','briefed@','true',1.79818978117947959904e+09);
INSERT INTO "sessions" VALUES('frozen','just nudged','true',1.79818978117947959904e+09);
INSERT INTO "sessions" VALUES('frozen','lifted:project:r-3g3f5q','true',1.79818978119119834901e+09);
INSERT INTO "sessions" VALUES('frozen','records counted','6',1.79818978117947959904e+09);
INSERT INTO "sessions" VALUES('frozen','sent@','{"57aefc3733": [1, true], "517afaf235": [1, true], "6952328752": [1, false], "6f8640c223": [1, true], "65c001cf23": [1, false], "9a863d438f": [1, true]}',1.79818978117947959904e+09);
INSERT INTO "sessions" VALUES('frozen','turn','2',1.79818978119119834901e+09);
CREATE TABLE tallies (
    owner TEXT, record TEXT, type TEXT, count INTEGER, first REAL, last REAL,
    PRIMARY KEY (owner, record, type)
) WITHOUT ROWID;
INSERT INTO "tallies" VALUES('','r-65dkrn','briefed',1,1.79818978117916679383e+09,1.79818978117916679383e+09);
INSERT INTO "tallies" VALUES('','r-65dkrn','saved',1,1.79818978099069929125e+09,1.79818978099069929125e+09);
INSERT INTO "tallies" VALUES('','r-65dkrn','watched',1,1.79818978117926955222e+09,1.79818978117926955222e+09);
INSERT INTO "tallies" VALUES('','r-dkbrvg','saved',1,1.79818978112475633623e+09,1.79818978112475633623e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','c-arc0yd','briefed',1,1.79818978117916679383e+09,1.79818978117916679383e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','c-arc0yd','saved',2,1.79818978107015657423e+09,1.79818978109881448743e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','d-10vrr4','briefed',1,1.79818978117916679383e+09,1.79818978117916679383e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','d-10vrr4','saved',1,1.79818978100319480902e+09,1.79818978100319480902e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','l-2ahecc','resolved',1,1.79818978104547405249e+09,1.79818978104547405249e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','l-2ahecc','saved',1,1.79818978102286911014e+09,1.79818978102286911014e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','l-4sq10d','briefed',1,1.79818978117916679383e+09,1.79818978117916679383e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','l-4sq10d','saved',1,1.79818978105485343926e+09,1.79818978105485343926e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-3g3f5q','blocked',1,1.79818978118827342985e+09,1.79818978118827342985e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-3g3f5q','briefed',1,1.79818978117916679383e+09,1.79818978117916679383e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-3g3f5q','complied',1,1.79818978119000101091e+09,1.79818978119000101091e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-3g3f5q','delivered',1,1.79818978117930436131e+09,1.79818978117930436131e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-3g3f5q','lifted',1,1.79818978119108104701e+09,1.79818978119108104701e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-3g3f5q','repeated',1,1.79818978119418478012e+09,1.79818978119418478012e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-3g3f5q','saved',1,1.79818978097597789765e+09,1.79818978097597789765e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-3g3f5q','watched',1,1.79818978117926955222e+09,1.79818978117926955222e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-gm05a5','saved',1,1.79818978092107272142e+09,1.79818978092107272142e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','r-mh7n5g','saved',1,1.79818978110895752908e+09,1.79818978110895752908e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','tone','briefed',1,1.79818978117916679383e+09,1.79818978117916679383e+09);
INSERT INTO "tallies" VALUES('/srv/errata-fixture/shop/.git','tone','watched',1,1.79818978117926955222e+09,1.79818978117926955222e+09);
CREATE INDEX events_by_owner ON events (owner, type);
COMMIT;
