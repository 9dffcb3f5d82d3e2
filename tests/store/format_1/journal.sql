BEGIN TRANSACTION;
CREATE TABLE attempts (
    url TEXT PRIMARY KEY, state TEXT NOT NULL, referrer TEXT NOT NULL, status INTEGER NOT NULL,
    detail TEXT NOT NULL, fault TEXT NOT NULL, round INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "attempts" VALUES('http://site.test/','saved','',200,'','',1);
INSERT INTO "attempts" VALUES('http://site.test/A','saved','http://site.test/',200,'','',1);
INSERT INTO "attempts" VALUES('http://site.test/a','saved','http://site.test/',200,'','',1);
INSERT INTO "attempts" VALUES('http://site.test/missing','failed','http://site.test/',404,'404 Not Found','gone',1);
INSERT INTO "attempts" VALUES('http://site.test/notes.txt','saved','http://site.test/',200,'','',1);
INSERT INTO "attempts" VALUES('http://site.test/old','redirected','http://site.test/',301,'http://site.test/a','',1);
INSERT INTO "attempts" VALUES('http://site.test/s.css','saved','http://site.test/a',200,'','',1);
CREATE TABLE captures (
    url TEXT NOT NULL UNIQUE, address TEXT NOT NULL, headers TEXT NOT NULL,
    fetched_at REAL NOT NULL, media_type TEXT NOT NULL, size INTEGER NOT NULL,
    digest TEXT NOT NULL, preferred TEXT NOT NULL, path TEXT NOT NULL, file_size INTEGER NOT NULL,
    file_digest TEXT NOT NULL, stamp TEXT NOT NULL, uses INTEGER NOT NULL,
    novelty INTEGER NOT NULL, added_in INTEGER NOT NULL, changed_in INTEGER NOT NULL,
    pinned TEXT, links BLOB NOT NULL);
INSERT INTO "captures" VALUES('http://site.test/','http://site.test/','{"content-type": "text/html", "etag": "\"81fa7ec4c2d28f21\""}',1.79821022912913942339e+09,'text/html',248,'81fa7ec4c2d28f21ba509f770ce6785562970a41a4f546cb2242804169bec6c9','index.html','index.html',329,'e7c63b58a098fe212801b2e4caf6c95d597af1160e00b013769e94c3b3103c7c','d65d953f0d75f31428d9214f',2049,0,1,1,'index.html',X'7801AB56CA282929B0D2D72FCE2C49D52B492D2ED14F54B232D4C11476C42E9C9F93825D222F1F689A5E49450976E9DCCCE2E2CCBC74EC92054599658925A9FA15C8D2F92519A945102702856B01B9133E91');
INSERT INTO "captures" VALUES('http://site.test/A','http://site.test/A','{"content-type": "text/html", "etag": "\"11c124993feb7bc7\""}',1.79821022915229082107e+09,'text/html',68,'11c124993feb7bc72440b2b5f13bb2e089594db1467a64c7a5323eb9e61c1fde','A/index.html','A/index.html',68,'11c124993feb7bc72440b2b5f13bb2e089594db1467a64c7a5323eb9e61c1fde','d65d953f194ba62e51b723c6',1,0,1,1,'A/index.html',X'7801ABAE0500017500F9');
INSERT INTO "captures" VALUES('http://site.test/a','http://site.test/a','{"content-type": "text/html", "etag": "\"9d01d0637bd9a4c1\""}',1.79821022915731692313e+09,'text/html',101,'9d01d0637bd9a4c18742668866d03c15841f7d2a06508f77e39e730df7f70cea','a/index.html','A/index~889464b7.html',103,'35fb7efc3d8a4771f1ae8cccbb2221811ba692a3efda2de5ccc5dffaa6cb1381','d65d953f7032d79d145de5f3',1,0,1,1,'A/index~889464b7.html',X'7801AB56CA282929B0D2D72FCE2C49D52B492D2ED12FD64B2E2E56B232AA0500900509BD');
INSERT INTO "captures" VALUES('http://site.test/notes.txt','http://site.test/notes.txt','{"content-type": "text/plain", "etag": "\"ab5aa97074c454a0\""}',1.79821022915995025635e+09,'text/plain',5,'ab5aa97074c454a0632057e704220d9a6678fbf773a0a5806fc09b8173b07309','notes.txt','notes.txt',5,'ab5aa97074c454a0632057e704220d9a6678fbf773a0a5806fc09b8173b07309','',1,0,1,1,'notes.txt',X'7801ABAE0500017500F9');
INSERT INTO "captures" VALUES('http://site.test/s.css','http://site.test/s.css','{"content-type": "text/css", "etag": "\"9e07b08613fbdd60\""}',1.79821022916154766085e+09,'text/css',16,'9e07b08613fbdd60c86e0c2c79ebb9d9500026029d194b2ed4851042c026f26e','s.css','s.css',16,'9e07b08613fbdd60c86e0c2c79ebb9d9500026029d194b2ed4851042c026f26e','d65d953f9dbbb1e1579638ab',2,0,1,1,'s.css',X'7801ABAE0500017500F9');
CREATE TABLE listings (url TEXT PRIMARY KEY, listed TEXT NOT NULL, fetched TEXT) WITHOUT ROWID;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "meta" VALUES('bounds','null');
INSERT INTO "meta" VALUES('gone','[]');
INSERT INTO "meta" VALUES('last_run','{"at": 1798210229.1734965, "stopped": "", "pruned": 0}');
INSERT INTO "meta" VALUES('latest_starts','["http://site.test/"]');
INSERT INTO "meta" VALUES('options','{"exclude_directories": ["/private"]}');
INSERT INTO "meta" VALUES('origin','"http://site.test"');
INSERT INTO "meta" VALUES('round','1');
INSERT INTO "meta" VALUES('running','false');
INSERT INTO "meta" VALUES('scanner','1');
INSERT INTO "meta" VALUES('starts','["http://site.test/"]');
INSERT INTO "meta" VALUES('state','"complete"');
CREATE TABLE originals (digest TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
INSERT INTO "originals" VALUES('81fa7ec4c2d28f21ba509f770ce6785562970a41a4f546cb2242804169bec6c9',X'78016D8FC10AC33008865FA5ED03D4FB70813E4AB6B81996C690C868DFBEA1DBA1070F2A7E9F083F8E419EBA171A58D7E4F0DFC90787C0E77848D81D96BEF7F203577ADD27F0934B317F10FC052E1694142C9C45A9CDBAA925D7D85ACC6F4B951ABF5E093643B26AB9018832D5B9BF57B81CC12F089C110F7CD15193');
INSERT INTO "originals" VALUES('11c124993feb7bc72440b2b5f13bb2e089594db1467a64c7a5323eb9e61c1fde',X'7801B3514CC94F2EA92C4855C828C9CDB1B38192A989297636FA19602A293FA5D2CEA6C02E39B120B32431C746BF00280511D4072B070035FD179D');
INSERT INTO "originals" VALUES('9d01d0637bd9a4c18742668866d03c15841f7d2a06508f77e39e730df7f70cea',X'78012D8CC11180200C045B410B300D84F48210278E4118C287EE75D0CF3D76770E9754621F959DF4AC84FF7248847ADE976BACDEFA503661EE4E1A1F7E05DBA2D94A0832CBBDA44158C9725045A8AFF810CCBF0725D82349');
INSERT INTO "originals" VALUES('9e07b08613fbdd60c86e0c2c79ebb9d9500026029d194b2ed4851042c026f26e',X'78012B50A85648CECFC92FB252284A4D51A805002E6F057D');
CREATE TABLE redirects (
    url TEXT PRIMARY KEY, status INTEGER NOT NULL, target TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "redirects" VALUES('http://site.test/old',301,'http://site.test/a#top');
CREATE TABLE skipped (
    url TEXT PRIMARY KEY, rule TEXT NOT NULL, referrer TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "skipped" VALUES('http://other.test/','domain','http://site.test/');
INSERT INTO "skipped" VALUES('http://site.test/private/x','directory','http://site.test/');
COMMIT;
PRAGMA user_version = 1;
