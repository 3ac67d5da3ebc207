/* The notices of the libraries in this file are in licences.txt. */
var F=[{id:"orders",title:"Unpaid order",about:"Two triggers and a deadline",turtle:`# An order is placed, and is not paid within a minute.

@prefix ev: <http://EventFramework/Schema/> .
@prefix :   <http://example.org/shop/> .

# A trigger fires for each quad that a write really adds, and that fits its pattern.
:OrderPlaced a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?order :total ?total" ;
  ev:takeAction [ a ev:Log ; ev:body "{{ order }} was placed for {{ total }}" ] .

:OrderPaid a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?order :paid true" .

# Each order goes through the stages alone.
# For a webhook, write [ a ev:Webhook ; ev:url "https://hooks.example.org/unpaid" ] as the action.
:OrderUnpaid a ev:ComplexEvent ;
  ev:partitionBy "?order" ;
  ev:stages (
    [ ev:await :OrderPlaced ]
    [ ev:await [ ev:operator ev:Not ; ev:operands :OrderPaid ] ; ev:within "PT1M" ]
  ) ;
  ev:takeAction [ a ev:Log ; ev:body "{{ order }} is still not paid" ] .
`,rules:["OrderPlaced","OrderPaid","OrderUnpaid"],sample:{steps:[{update:"INSERT DATA { :o1 :total 30 . :o2 :total 45 }"},{wait:"PT20S",update:"INSERT DATA { :o1 :paid true }"},{wait:"PT40S"}]}},{id:"\
takeover",title:"Account takeover",about:"Two stages over 30 days, and a mail to each address",turtle:`# Account takeover: a customer's address is removed, and the password changes within 30 days.
# Warn every address of the account, the removed one too.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/shop/> .

# A Delete rule's query reads the store as it was just before the request.
:EmailRemoved a ev:AtomicEvent ;
  ev:on ev:Delete ;
  ev:match "?user :email ?email" ;
  ev:ask "ASK { ?user a :Customer }" .

# The [] keeps the hash out of the event, and so out of every log and mail.
:PasswordChanged a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?user :passwordHash []" .

# Each user is matched alone. With overlap, every removed address has 30 days of its own.
:Takeover a ev:ComplexEvent ;
  ev:partitionBy "?user" ;
  ev:overlappingEvent true ;
  ev:stages (
    [ ev:await :EmailRemoved ]
    [ ev:await :PasswordChanged ; ev:within "P30D" ]
  ) ;
  ev:takeAction :Warn .

# One mail for each row. It waits until the server has the setting \`smtp\`.
:Warn a ev:Mail ;
  ev:forEach "SELECT DISTINCT ?to { { ?user :email ?to } UNION { BIND(?email AS ?to) } }" ;
  ev:to "{{ to }}" ;
  ev:subject "Was this you? Your password was changed" ;
  ev:body """The address {{ email }} was removed from your account at {{ causes[0].time }},
and its password was changed at {{ time }}. If this was not you, please call us.
""" .
`,rules:["EmailRemoved","PasswordChanged","Takeover"],sample:{data:':ann a :Customer ; :email "ann@example.org", "work@example.org" ; :passwordHash "1" .',steps:[{update:'DELETE DATA { :ann :email "an\
n@example.org" }'},{wait:"P3D",update:'DELETE DATA { :ann :passwordHash "1" } ; INSERT DATA { :ann :passwordHash "2" }'}]}},{id:"cloud-files",title:"Cloud files",about:"Subscribers and their URLs kept\
 in the data",turtle:`# Cloud files: tell the subscribers of a folder when a file in it is added or changed.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/files/> .

# One firing for each request and file, however many of its properties changed. A file that the
# request deletes is in no folder afterwards, so the condition drops it.
:FileSaved a ev:AtomicEvent ;
  ev:on ev:Change ;
  ev:match "?file ?property ?value FILTER(?property IN (:inFolder, :checksum))" ;
  ev:partitionBy "?file" ;
  ev:hasCondition [ ev:select "SELECT ?folder { ?file :inFolder ?folder }" ] ;
  ev:takeAction :TellSubscriber .

# The URL comes from the data, so its host must be in the setting \`allow-hosts\`.
:TellSubscriber a ev:Webhook ;
  ev:forEach "SELECT ?callback { [] :follows ?folder ; :callback ?callback }" ;
  ev:url "{{ callback }}" ;
  ev:body '{"file": {{ file }}, "folder": {{ folder }}}' .
`,rules:["FileSaved"],sample:{data:`:a :follows :plans ; :callback <https://a.invalid/hook> .
:b :follows :plans ; :callback <https://b.invalid/hook> .
:c :follows :photos ; :callback <https://c.invalid/hook> .
`,steps:[{update:"INSERT DATA { :f :inFolder :plans ; :checksum '1' }"},{update:"DELETE DATA { :f :checksum '1' } ; INSERT DATA { :f :checksum '2' }"},{update:"INSERT DATA { :f :viewedBy :a . :g :inFo\
lder :attic }"},{update:"DELETE WHERE { :f ?p ?o }"}]}},{id:"tagging",title:"Document tagging",about:"A service's reply written back, and ev:onFailure",turtle:`# Document tagging: a new document goes \
to a tagging service, and its tags are written to the store.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/documents/> .

:DocumentAdded a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?document a :Document" ;
  ev:select "SELECT ?text { ?document :text ?text }" ;
  ev:takeAction :AskTagger .

# The service replies {"tags": ["\u2026", "\u2026"]}. An array runs ev:then once for each item.
:AskTagger a ev:Webhook ;
  ev:url "https://tagger.invalid/tags" ;
  ev:body '{"text": {{ text }}}' ;
  ev:answer [ ev:name "tag" ; ev:path "/tags" ] ;
  ev:retryFor "PT1H" ;
  ev:then :StoreTag ;
  ev:onFailure :MarkUntagged .

:StoreTag a ev:SparqlUpdate ; ev:update "INSERT { ?document :tag ?tag } WHERE {}" .

:MarkUntagged a ev:SparqlUpdate ; ev:update "INSERT { ?document :taggingFailed ?error } WHERE {}" .
`,rules:["DocumentAdded"],sample:{replies:{AskTagger:{tags:["wind","power"]}},steps:[{update:"INSERT DATA { :d a :Document ; :text 'On turbines' }"},{update:"INSERT DATA { :e a :Picture ; :text 'A tur\
bine' }"}]}},{id:"production-line",title:"Production line",about:"Order, and ev:onTimeout",turtle:`# Production line: an item's scans must pass the stations 1, 2 and 3 in order.
# Alert on a skipped or overdue one.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/line/> .

:Scan a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field "item", [ ev:name "station" ; ev:datatype xsd:integer ] .

# Each scan but the last waits for the item's next one. The guard on the action picks those
# that are out of order, and a second scan at the same station is ignored.
:Step a ev:ComplexEvent ;
  ev:partitionBy "?item" ;
  ev:overlappingEvent true ;
  ev:stages (
    [ ev:await [ ev:event :Scan ; ev:where "?station < 3" ; ev:as "last" ] ]
    [ ev:await [ ev:event :Scan ; ev:where "?station != ?last_station" ] ;
      ev:within "PT10M" ;
      ev:onTimeout :AlertOverdue ]
  ) ;
  ev:takeAction :AlertSkipped .

:AlertSkipped a ev:Log ;
  ev:where "?station != ?last_station + 1" ;
  ev:body "{{ item }} went from station {{ last_station }} to {{ station }}" .

:AlertOverdue a ev:Log ; ev:body "{{ item }} is overdue after station {{ last_station }}" .
`,rules:["Scan","Step"],sample:{steps:[{event:"Scan",fields:{item:"a",station:1}},{wait:"PT9M",event:"Scan",fields:{item:"a",station:2}},{wait:"PT9M",event:"Scan",fields:{item:"a",station:3}},{wait:"P\
T1H"}]}},{id:"car-sharing",title:"Car sharing",about:"An update, and then a mail",turtle:`# Car sharing: a car is returned. Free it, and if it is reserved, send its position to that customer.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/cars/> .

:CarReturned a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field [ ev:name "car" ; ev:datatype ev:IRI ], "position" ;
  ev:partitionBy "?car" ;
  ev:takeAction :FreeCar .

:FreeCar a ev:SparqlUpdate ;
  ev:update """
    DELETE { ?car :rentedBy ?driver ; :position ?before }
    INSERT { ?car :position ?position }
    WHERE  { ?car a :Car OPTIONAL { ?car :rentedBy ?driver } OPTIONAL { ?car :position ?before } }""" ;
  ev:then :SendPosition .

# With no reservation there is no row, and so no mail.
:SendPosition a ev:Mail ;
  ev:forEach "SELECT ?to { ?car :reservedBy/:email ?to }" ;
  ev:to "{{ to }}" ;
  ev:subject "Your car is ready" ;
  ev:body "It is at {{ position }}." .
`,rules:["CarReturned"],sample:{data:`:car1 a :Car ; :rentedBy :customer1 ; :reservedBy :customer2 .
:car2 a :Car ; :rentedBy :customer3 .
:customer2 :email "next@example.org" .
`,steps:[{event:"CarReturned",fields:{car:":car2",position:"51.34,12.37"}},{event:"CarReturned",fields:{car:":car1",position:"51.33,12.38"}}]}},{id:"social-network",title:"Social network",about:"A tri\
gger's ASK, and an update",turtle:`# Social network: accept friend requests automatically for users who asked for that.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/social/> .

:FriendRequested a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?asker :asksToBefriend ?user" ;
  ev:ask "ASK { ?user :acceptsAutomatically true FILTER NOT EXISTS { ?user :blocks ?asker } }" ;
  ev:takeAction :Accept .

# The WHERE keeps it from accepting a request that was withdrawn in the meantime.
:Accept a ev:SparqlUpdate ;
  ev:update """
    DELETE { ?asker :asksToBefriend ?user }
    INSERT { ?asker :friend ?user . ?user :friend ?asker }
    WHERE  { ?asker :asksToBefriend ?user }""" .
`,rules:["FriendRequested"],sample:{data:":open :acceptsAutomatically true ; :blocks :pest .",steps:[{update:"INSERT DATA { :new :asksToBefriend :open }"},{update:"INSERT DATA { :new :asksToBefriend :\
shy . :pest :asksToBefriend :open }"}]}},{id:"campus-calendar",title:"Campus calendar",about:"Several sources, and each entry once",turtle:`# Campus calendar: gather announcements from several sources\
 into one graph, once each.
# Register each department as a source for the event Announcement, so that it has its own token.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/campus/> .

:Announcement a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field "title", "room", [ ev:name "start" ; ev:datatype xsd:dateTime ] ;
  ev:hasCondition "BOUND(?title) && BOUND(?start)" ;
  ev:takeAction :AddToCalendar .

# Two departments may announce one talk. The update itself looks for it, since only that sees the
# store at the moment of writing.
:AddToCalendar a ev:SparqlUpdate ;
  ev:update """
    INSERT { GRAPH :calendar { ?entry :title ?title ; :start ?start ; :room ?room } }
    WHERE {
      BIND(IRI(CONCAT(STR(:), "entry/", SHA1(CONCAT(LCASE(?title), STR(?start))))) AS ?entry)
      FILTER NOT EXISTS { GRAPH :calendar { ?entry :title [] } }
    }""" .
`,rules:["Announcement"],sample:{steps:[{event:"Announcement",fields:{title:"Graphs",start:"2026-02-01T10:00:00Z",room:"A1"}},{event:"Announcement",fields:[{title:"GRAPHS",start:"2026-02-01T10:00:00Z"},
{title:"No date"}]},{event:"Announcement",fields:{title:"Graphs",start:"2026-02-08T10:00:00Z"}}]}},{id:"wind-farm",title:"Wind farm",about:"Silence, and ev:throttle",turtle:`# Wind farm: a turbine rep\
orts a fault, or falls silent. Tell the technician, at most once an hour.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/wind/> .

:TurbineReport a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field [ ev:name "turbine" ; ev:datatype ev:IRI ], "status" .

# Each report ends the wait of the one before, and starts its own.
:TurbineSilent a ev:ComplexEvent ;
  ev:partitionBy "?turbine" ;
  ev:stages (
    [ ev:await :TurbineReport ]
    [ ev:await [ ev:operator ev:Not ; ev:operands :TurbineReport ] ; ev:within "PT5M" ]
  ) .

:TurbineTrouble a ev:ComplexEvent ;
  ev:partitionBy "?turbine" ;
  ev:stages (
    [ ev:await [ ev:operator ev:Or ;
                 ev:operands :TurbineSilent, [ ev:event :TurbineReport ; ev:where "?status = 'fault'" ] ] ]
  ) ;
  ev:throttle "PT1H" ;
  ev:takeAction :CallTechnician .

:CallTechnician a ev:Mail ;
  ev:forEach "SELECT ?to { ?turbine :technician/:email ?to }" ;
  ev:to "{{ to }}" ;
  ev:subject "{{ turbine }} {{ 'is silent' if causes[0].rule == 'TurbineSilent' else 'has a fault' }}" .
`,rules:["TurbineReport","TurbineSilent","TurbineTrouble"],sample:{data:':t1 :technician [ :email "service@example.org" ] .',steps:[{event:"TurbineReport",fields:{turbine:":t1",status:"ok"}},{wait:"PT\
4M",event:"TurbineReport",fields:{turbine:":t1",status:"fault"}},{wait:"PT5M"},{wait:"PT55M",event:"TurbineReport",fields:{turbine:":t1",status:"ok"}},{wait:"PT5M"}]}},{id:"clinic-schedule",title:"Cli\
nic schedule",about:"Choosing in an update, and ev:delay",turtle:`# Clinic schedule: put an urgent patient into a free doctor's plan, and remind the doctor later.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/clinic/> .

:UrgentPatient a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?patient :urgency :Urgent" ;
  ev:takeAction :BookDoctor .

# Choosing and booking are one update, so two patients never get the same doctor.
:BookDoctor a ev:SparqlUpdate ;
  ev:update """
    DELETE { ?doctor :status :Free }
    INSERT { ?doctor :status :Busy ; :nextPatient ?patient }
    WHERE  { { SELECT ?doctor { ?doctor :status :Free } ORDER BY ?doctor LIMIT 1 } }""" ;
  ev:then :RemindDoctor .

# The query runs after the delay, so a patient who has been seen by then gives no row.
:RemindDoctor a ev:Mail ;
  ev:delay "PT15M" ;
  ev:forEach "SELECT ?to { [] :nextPatient ?patient ; :email ?to }" ;
  ev:to "{{ to }}" ;
  ev:subject "An urgent patient is waiting" ;
  ev:body "{{ patient }} has waited since {{ time }}." .
`,rules:["UrgentPatient"],sample:{data:':d1 :status :Free ; :email "d1@example.org" . :d2 :status :Free ; :email "d2@example.org" .',steps:[{update:"INSERT DATA { :p0 :urgency :Routine }"},{update:"IN\
SERT DATA { :p1 :urgency :Urgent . :p2 :urgency :Urgent }"},{wait:"PT14M",update:"DELETE DATA { :d1 :nextPatient :p1 }"},{wait:"PT1M"}]}},{id:"polls",title:"Polls",about:"A moving average of store cha\
nges, and its jumps",turtle:`# Polls: tell the newsroom when a party's moving average in a district shifts sharply.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/polls/> .

:PollPublished a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?result :share ?share" ;
  ev:select "SELECT ?district ?party { ?result :district ?district ; :party ?party }" .

# The mean of the last three polls, once there are three.
:MovingAverage a ev:Stream ;
  ev:from :PollPublished ;
  ev:partitionBy "?district ?party" ;
  ev:length 3 ;
  ev:select "SELECT (AVG(?share) AS ?average) {} HAVING (COUNT(*) = 3)" .

# Each average starts an instance, which the very next one completes or ends.
:SharpShift a ev:ComplexEvent ;
  ev:partitionBy "?district ?party" ;
  ev:overlappingEvent true ;
  ev:contiguous true ;
  ev:stages (
    [ ev:await [ ev:event :MovingAverage ; ev:as "before" ] ]
    [ ev:await [ ev:event :MovingAverage ; ev:where "ABS(?average - ?before_average) >= 3" ] ]
  ) ;
  ev:takeAction [ a ev:Webhook ; ev:url "https://newsroom.invalid/shifts" ] .
`,rules:["PollPublished","MovingAverage","SharpShift"],sample:{steps:[{update:"INSERT DATA { :r1 :district :north ; :party :greens ; :share 20 }"},{update:"INSERT DATA { :r2 :district :north ; :party \
:greens ; :share 22 }"},{update:"INSERT DATA { :r3 :district :north ; :party :greens ; :share 21 }"},{update:"INSERT DATA { :r4 :district :north ; :party :greens ; :share 26 }"},{update:"INSERT DATA {\
 :r5 :district :south ; :party :greens ; :share 60 }"},{update:"INSERT DATA { :r6 :district :north ; :party :greens ; :share 34 }"},{update:"INSERT DATA { :r7 :district :north ; :party :greens ; :shar\
e 24 }"}]}},{id:"data-quality",title:"Data quality",about:"A standing query with NOT EXISTS",turtle:`# Data quality: open a ticket when a product on sale has no price, whichever write brought that abo\
ut,
# and close it when that is over.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/quality/> .

:PriceMissing a ev:AtomicEvent ;
  ev:on ev:Appear ;
  ev:select "SELECT ?product { ?product :status :OnSale FILTER NOT EXISTS { ?product :price [] } }" .

:PriceNoLongerMissing a ev:AtomicEvent ;
  ev:on ev:Disappear ;
  ev:select "SELECT ?product { ?product :status :OnSale FILTER NOT EXISTS { ?product :price [] } }" .

# One rule and one action for both, so that a product's messages keep their order.
:PriceTicket a ev:ComplexEvent ;
  ev:partitionBy "?product" ;
  ev:stages (
    [ ev:await [ ev:operator ev:Or ;
                 ev:operands [ ev:event :PriceMissing ; ev:as "missing" ], :PriceNoLongerMissing ] ]
  ) ;
  ev:takeAction [
    a ev:Webhook ; ev:method "PUT" ;
    ev:url "https://tickets.invalid/prices/{{ product }}" ;
    ev:body """{"open": {{ missing_count > 0 }}}"""
  ] .
`,rules:["PriceMissing","PriceNoLongerMissing","PriceTicket"],sample:{data:":lamp :status :OnSale ; :price 30 .",steps:[{update:"DELETE DATA { :lamp :price 30 } ; INSERT DATA { :lamp :price 35 }"},{update:"\
DELETE DATA { :lamp :price 35 }"},{update:"INSERT DATA { :desk :status :OnSale ; :price 200 }"},{update:"DELETE DATA { :lamp :status :OnSale }"}]}},{id:"health-monitor",title:"Health monitor",about:"F\
ilters, a join, batches, and an alert that fires once",turtle:`# Health monitor: clean two streams of readings, join them, and watch each patient's pulse.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/health/> .

:Pulse a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field "patient", [ ev:name "pulse" ; ev:datatype xsd:integer ] .

:Pressure a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field "patient",
    [ ev:name "systolic" ; ev:datatype xsd:integer ],
    [ ev:name "diastolic" ; ev:datatype xsd:integer ] .

:Admission a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field "patient", [ ev:name "age" ; ev:datatype xsd:integer ] .

# A stream without a window is a filter.
:SoundPulse a ev:Stream ;
  ev:from [ ev:event :Pulse ; ev:where "?pulse >= 40 && ?pulse <= 130" ] .

:SoundPressure a ev:Stream ;
  ev:from [ ev:event :Pressure ; ev:where "?diastolic >= 30 && ?systolic > ?diastolic && ?systolic <= 250" ] .

# The averages over all pairs of a patient's pulses and pressures of the last second.
:Vitals a ev:Stream ;
  ev:from [ ev:event :SoundPulse ; ev:as "p" ], [ ev:event :SoundPressure ; ev:as "b" ] ;
  ev:partitionBy "?patient" ;
  ev:range "PT1S" ;
  ev:select """SELECT (AVG(?p_pulse) AS ?pulse) (AVG(?b_systolic) AS ?systolic) (AVG(?b_diastolic) AS ?diastolic) {}""" .

# Any average may be the start of a rise.
:PulseRise a ev:ComplexEvent ;
  ev:partitionBy "?patient" ;
  ev:overlappingEvent true ;
  ev:stages (
    [ ev:await [ ev:event :Vitals ; ev:as "low" ] ]
    [ ev:await [ ev:event :Vitals ; ev:where "?pulse >= ?low_pulse + 25" ] ; ev:within "PT10M" ]
  ) .

# Only a patient's first rise passes.
:Alert a ev:Stream ;
  ev:from :PulseRise ;
  ev:distinctBy "?patient" ;
  ev:select "SELECT ?patient ?low_pulse ?pulse {}" ;
  ev:takeAction [ a ev:Webhook ; ev:url "https://ward.invalid/alerts" ] .

:Adult a ev:Stream ;
  ev:from [ ev:event :Admission ; ev:where "?age >= 18 && ?age <= 80" ] .

# A slide as long as the window makes batches.
:Oldest a ev:Stream ;
  ev:from :Adult ;
  ev:length 5 ; ev:slide 5 ;
  ev:select "SELECT (MAX(?age) AS ?highest) {}" .

# Each pulse waits a minute for a higher one.
:HigherPulse a ev:ComplexEvent ;
  ev:partitionBy "?patient" ;
  ev:overlappingEvent true ;
  ev:stages (
    [ ev:await [ ev:event :SoundPulse ; ev:as "earlier" ] ]
    [ ev:await [ ev:event :SoundPulse ; ev:where "?pulse > ?earlier_pulse" ] ; ev:within "PT1M" ]
  ) .
`,rules:["Pulse","Pressure","Admission","SoundPulse","SoundPressure","Vitals","PulseRise","Alert","Adult","Oldest","HigherPulse"],sample:{steps:[{event:"Pulse",fields:{patient:"a",pulse:39}},{event:"P\
ulse",fields:{patient:"a",pulse:40}},{event:"Pulse",fields:{patient:"a",pulse:131}},{event:"Pressure",fields:{patient:"a",systolic:80,diastolic:120}},{event:"Pressure",fields:{patient:"a",systolic:120,
diastolic:80}}]}},{id:"smart-home",title:"Smart home",about:"One event after another, without a third",turtle:`# Smart home: a window is closed, and the room still falls below 10 \xB0C. The heating may h\
ave failed.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/home/> .

:Window a ev:AtomicEvent ; ev:on ev:External ; ev:field "room", "state" .

:Temperature a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field "room", [ ev:name "celsius" ; ev:datatype xsd:decimal ] .

# Opening the window settles the second stage false, which ends the instance.
:ColdRoom a ev:ComplexEvent ;
  ev:partitionBy "?room" ;
  ev:stages (
    [ ev:await [ ev:event :Window ; ev:where "?state = 'closed'" ] ]
    [ ev:await [ ev:operator ev:And ; ev:operands
        [ ev:event :Temperature ; ev:where "?celsius < 10" ],
        [ ev:operator ev:Not ; ev:operands [ ev:event :Window ; ev:where "?state = 'open'" ] ] ] ]
  ) ;
  ev:takeAction [ a ev:Webhook ; ev:url "https://home.invalid/rooms/{{ room }}/cold" ] .
`,rules:["Window","Temperature","ColdRoom"],sample:{steps:[{event:"Window",fields:{room:"hall",state:"closed"}},{event:"Window",fields:{room:"hall",state:"open"}},{event:"Temperature",fields:{room:"ha\
ll",celsius:8}},{event:"Window",fields:{room:"hall",state:"closed"}},{event:"Temperature",fields:{room:"hall",celsius:10}},{event:"Temperature",fields:{room:"cellar",celsius:4}},{wait:"PT2H",event:"Te\
mperature",fields:{room:"hall",celsius:9.5}}]}},{id:"hospital",title:"Hospital",about:"A hopping window with groups, and silence",turtle:`# Hospital: the mean temperature of each cluster of sensors, a\
nd sensors that fall silent.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/hospital/> .

:SensorReading a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field "sensor", "cluster", [ ev:name "celsius" ; ev:datatype xsd:decimal ] .

# Every 30 seconds, over the 45 before. A cluster without readings gives no row.
:ClusterAverage a ev:Stream ;
  ev:from :SensorReading ;
  ev:range "PT45S" ; ev:slide "PT30S" ;
  ev:select "SELECT ?cluster (AVG(?celsius) AS ?average) {} GROUP BY ?cluster" ;
  ev:takeAction [
    a ev:SparqlUpdate ;
    ev:update """
      DELETE { ?it :average ?old } INSERT { ?it :average ?average }
      WHERE { ?it :clusterName ?cluster OPTIONAL { ?it :average ?old } }"""
  ] .

# Each reading ends the wait of the one before, and starts its own.
:SensorSilent a ev:ComplexEvent ;
  ev:partitionBy "?sensor" ;
  ev:stages (
    [ ev:await :SensorReading ]
    [ ev:await [ ev:operator ev:Not ; ev:operands :SensorReading ] ; ev:within "PT30S" ]
  ) ;
  ev:takeAction [ a ev:Log ; ev:body "{{ sensor }} of {{ cluster }} is silent" ] .
`,rules:["SensorReading","ClusterAverage","SensorSilent"],sample:{data:':c1 :clusterName "east" .',steps:[{event:"SensorReading",fields:[{sensor:"s1",cluster:"east",celsius:20},{sensor:"s2",cluster:"w\
est",celsius:18}]},{wait:20,event:"SensorReading",fields:{sensor:"s1",cluster:"east",celsius:23}},{wait:10},{wait:30},{wait:"PT1H"}]}},{id:"web-shop",title:"Web shop",about:"Top three, and sequences",
turtle:`# Web shop: what visitors search for, and the ways that they take.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/webshop/> .

# \`action\` is "search", "view" or "buy".
:Click a ev:AtomicEvent ; ev:on ev:External ; ev:field "visitor", "action", "term", "product" .

:TopSearches a ev:Stream ;
  ev:from [ ev:event :Click ; ev:where "?action = 'search'" ] ;
  ev:range "PT35S" ; ev:slide "PT15S" ;
  ev:select "SELECT ?term (COUNT(*) AS ?n) {} GROUP BY ?term ORDER BY DESC(?n) ?term LIMIT 3" .

# The first search found nothing worth a look. With ev:contiguous, any other click ends the instance.
:SearchedAgain a ev:ComplexEvent ;
  ev:partitionBy "?visitor" ;
  ev:overlappingEvent true ;
  ev:contiguous true ;
  ev:within "PT30M" ;
  ev:stages (
    [ ev:await [ ev:event :Click ; ev:where "?action = 'search'" ; ev:as "first" ] ]
    [ ev:await [ ev:event :Click ; ev:where "?action = 'search'" ] ]
  ) .

# A search, one or more views, and a purchase.
:Converted a ev:ComplexEvent ;
  ev:partitionBy "?visitor" ;
  ev:contiguous true ;
  ev:within "PT30M" ;
  ev:stages (
    [ ev:await [ ev:event :Click ; ev:where "?action = 'search'" ] ]
    [ ev:await [ ev:event :Click ; ev:where "?action = 'view'" ; ev:as "view" ] ; ev:repeat true ]
    [ ev:await [ ev:event :Click ; ev:where "?action = 'buy'" ] ]
  ) .

:ViewedNotBought a ev:ComplexEvent ;
  ev:partitionBy "?visitor ?product" ;
  ev:stages (
    [ ev:await [ ev:event :Click ; ev:where "?action = 'view'" ] ]
    [ ev:await [ ev:operator ev:Not ; ev:operands [ ev:event :Click ; ev:where "?action = 'buy'" ] ] ;
      ev:within "PT30M" ]
  ) ;
  ev:takeAction [ a ev:Webhook ; ev:url "https://offers.invalid/remind" ] .
`,rules:["Click","TopSearches","SearchedAgain","Converted","ViewedNotBought"],sample:{steps:[{event:"Click",fields:[{action:"search",term:"tent"},{action:"search",term:"tent"},{action:"search",term:"a\
xe"}]},{event:"Click",fields:[{action:"search",term:"rope"},{action:"search",term:"stove"}]},{wait:15},{event:"Click",fields:{visitor:"v",action:"search",term:"stove"}},{wait:15},{wait:15},{wait:15}]}},
{id:"smart-city",title:"Smart city",about:"All pairs of two filtered streams",turtle:`# Smart city: pair each high temperature with each reading of heavy traffic of the last hour.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/city/> .

:AirTemperature a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field [ ev:name "celsius" ; ev:datatype xsd:decimal ] .

:Traffic a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field [ ev:name "cars" ; ev:datatype xsd:integer ] .

# Each arrival fires its pairs with the other side's window, so every pair fires once.
:HotAndBusy a ev:Stream ;
  ev:from [ ev:event :AirTemperature ; ev:where "?celsius >= 30" ; ev:as "air" ],
          [ ev:event :Traffic ; ev:where "?cars >= 25" ; ev:as "road" ] ;
  ev:range "PT1H" ;
  ev:select "SELECT (?air_celsius AS ?celsius) (?road_cars AS ?cars) {}" .
`,rules:["AirTemperature","Traffic","HotAndBusy"],sample:{steps:[{event:"AirTemperature",fields:[{celsius:20},{celsius:31},{celsius:30},{celsius:15},{celsius:40},{celsius:42},{celsius:33}]},{event:"Tr\
affic",fields:[{cars:30},{cars:10},{cars:12},{cars:12},{cars:10},{cars:15},{cars:25},{cars:26},{cars:33}]},{wait:"PT1H",event:"Traffic",fields:{cars:50}}]}},{id:"search-index",title:"Search index",about:"\
ev:gather, ?origin, batches and backfill",turtle:`# Search index: tell an indexer which resources changed, gathered over a second, skipping imports and
# the indexer's own writes. Both say who they are in the header Triplewire-Origin.
#
# To index what the store already holds, once: POST /-/api/rules/ResourceChanged/backfill

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/search/> .

:ResourceChanged a ev:AtomicEvent ;
  ev:on ev:Change ;
  ev:match "GRAPH :content { ?resource ?property ?value } FILTER(?origin NOT IN ('import', 'indexer'))" ;
  ev:partitionBy "?resource" ;
  ev:gather "PT1S" ;
  ev:takeAction :Reindex .

# Add ev:secret "indexer" to sign the requests.
:Reindex a ev:Webhook ; ev:url "https://indexer.invalid/changed" ; ev:batch 500 .
`,rules:["ResourceChanged"],sample:{steps:[{update:"INSERT DATA { GRAPH :content { :a :title 'A' . :b :title 'B' } }"},{wait:.5,update:"INSERT DATA { GRAPH :content { :a :text 'More' } }"},{wait:.5}]}},
{id:"last-modified",title:"Last modified",about:"An update that does not loop",turtle:`# Last modified: stamp each changed resource, without looping.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/pages/> .

# An action's update has its rule's name as its origin, so the filter skips the stamp itself.
:PageEdited a ev:AtomicEvent ;
  ev:on ev:Change ;
  ev:match "GRAPH :site { ?page ?property ?value } FILTER(?origin != 'PageEdited')" ;
  ev:partitionBy "?page" ;
  ev:takeAction :Stamp .

# A page that has nothing left but its stamp loses that too.
:Stamp a ev:SparqlUpdate ;
  ev:update """
    DELETE WHERE { GRAPH :site { ?page :modified ?before } } ;
    INSERT { GRAPH :site { ?page :modified ?now } }
    WHERE  { BIND(NOW() AS ?now) FILTER EXISTS { GRAPH :site { ?page ?p ?o } } }""" .
`,rules:["PageEdited"],sample:{steps:[{update:"INSERT DATA { GRAPH :site { :a :title 'A' ; :text 'B' } }"},{wait:"PT1H",update:"DELETE DATA { GRAPH :site { :a :text 'B' } }"},{update:"INSERT DATA { GR\
APH :site { :a :title 'A' } }"},{wait:"PT1H",update:"DELETE DATA { GRAPH :site { :a :title 'A' } }"}]}},{id:"audit-log",title:"Audit log",about:"Every request's exact change",turtle:`# Audit log: send\
 every request's exact change to a receiver.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/audit/> .

# With no ev:match every quad counts, and with no key each request is one firing. Its CloudEvent has
# the commit, the origin, and the quads as \`inserted\` and \`deleted\`.
:Audited a ev:AtomicEvent ;
  ev:on ev:Change ;
  ev:takeAction :SendToAudit .

# One key means one order: the receiver gets the commits as they happened.
# Add ev:secret "audit" to sign the requests.
:SendToAudit a ev:Webhook ; ev:url "https://audit.invalid/changes" ; ev:retryFor "P30D" .
`,rules:["Audited"],sample:{steps:[{update:"INSERT DATA { :a :p 1, 2 . GRAPH :g { :a :p 3 } }"},{update:"INSERT DATA { :a :p 1 } ; DELETE DATA { :a :p 9 }"},{update:"DROP ALL"}]}},{id:"linked-index",title:"\
Linked index",about:"One Change rule that keeps documents right through links, blank nodes and deletes",turtle:`# A search index of linked documents: one rule keeps each book's entry right, also when \
a topic is renamed, a blank node
# changes, or the book is deleted.
#
# To index what the store already holds, once: POST /-/api/rules/BookChanged/backfill

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/library/> .

:BookChanged a ev:AtomicEvent ;
  ev:on ev:Change ;
  ev:partitionBy "?book" ;
  ev:select """SELECT ?book ?title ?author ?topic {
    ?book :title ?title
    OPTIONAL { ?book :author/:name ?author }
    OPTIONAL { ?book :about/:broader*/:label ?topic }
  }""" ;
  ev:takeAction :Index .

# The indexer replaces the book's entry with these rows. With none, the book is gone.
:Index a ev:Webhook ; ev:method "PUT" ;
  ev:url "https://index.invalid/books/{{ book }}" ;
  ev:body """{"rows": {{ rows }}}""" .
`,rules:["BookChanged"],sample:{data:`:dune :title "Dune" ; :author [ :name "F. Herbert" ] ; :about :deserts .
:emma :title "Emma" .
:deserts :label "Deserts" ; :broader :places .
`,steps:[{update:'INSERT DATA { :places :label "Places" }'},{update:"INSERT DATA { :emma :pages 474 }"},{update:"DELETE WHERE { ?author :name ?name }"},{update:'DELETE DATA { :emma :title "Emma" }'}]}},
{id:"rollup",title:"Rollup",about:"A view of counts and sums",turtle:`# A rollup: keep each customer's number of orders and their total in a graph, and tell sales when a total passes 1,000.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/rollup/> .

:Totals a ev:View ;
  ev:into :totals ;
  ev:construct """CONSTRUCT { ?customer :orders ?count ; :spent ?total } WHERE {
    SELECT ?customer (COUNT(*) AS ?count) (SUM(?amount) AS ?total)
    { ?order :customer ?customer ; :amount ?amount } GROUP BY ?customer
  }""" .

:KeyAccount a ev:AtomicEvent ;
  ev:on ev:Appear ;
  ev:select "SELECT ?customer { GRAPH :totals { ?customer :spent ?total } FILTER(?total > 1000) }" ;
  ev:takeAction [ a ev:Webhook ; ev:url "https://sales.invalid/key-accounts" ] .
`,rules:["KeyAccount"],sample:{data:":first :customer :ann ; :amount 600 .",steps:[{update:"INSERT DATA { :second :customer :ann ; :amount 500 }"},{update:"INSERT DATA { :third :customer :ann ; :amoun\
t 10 }"},{update:"DELETE WHERE { :first ?p ?o }"},{update:"INSERT DATA { :fourth :customer :ann ; :amount 700 }"},{update:"INSERT DATA { GRAPH :totals { :bob :spent 2000 } }"}]}},{id:"thesaurus",title:"\
Thesaurus",about:"A view of the closure of skos:broader",turtle:`# A thesaurus: keep the closure of skos:broader in a graph, so that queries need no path, and report a concept that
# has come to be its own ancestor.

@prefix ev:   <http://EventFramework/Schema/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix :     <http://example.org/thesaurus/> .

:Closure a ev:View ;
  ev:into :closure ;
  ev:construct "CONSTRUCT { ?concept skos:broaderTransitive ?above } WHERE { ?concept skos:broader+ ?above }" .

:Circular a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "GRAPH :closure { ?concept skos:broaderTransitive ?concept }" ;
  ev:takeAction [ a ev:Webhook ; ev:url "https://editors.invalid/cycles" ] .
`,rules:["Circular"],sample:{data:":oak skos:broader :tree . :tree skos:broader :plant .",steps:[{update:"INSERT DATA { :plant skos:broader :life }"},{update:"INSERT DATA { :plant skos:broader :tree }"}]}},
{id:"subclasses",title:"Subclasses",about:"A trigger that knows subclasses",turtle:`# A trigger that knows subclasses: fire for each new vehicle, whether it was given a class or its class became one o\
f
# vehicles. The store needs no inference.

@prefix ev:   <http://EventFramework/Schema/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix :     <http://example.org/fleet/> .

:NewVehicle a ev:AtomicEvent ;
  ev:on ev:Appear ;
  ev:select "SELECT ?vehicle { ?vehicle a/rdfs:subClassOf* :Vehicle }" ;
  ev:takeAction [ a ev:Webhook ; ev:url "https://insurance.invalid/vehicles" ] .
`,rules:["NewVehicle"],sample:{data:":Van rdfs:subClassOf :Car . :Car rdfs:subClassOf :Vehicle . :red a :Bicycle .",steps:[{update:"INSERT DATA { :blue a :Van }"},{update:"INSERT DATA { :blue a :Car }"},
{update:"INSERT DATA { :Bicycle rdfs:subClassOf :Vehicle }"}]}},{id:"catalogue",title:"Data catalogue",about:"SHACL shapes that refuse writes, a ticket for each warning, and ev:user()",turtle:`# Data \
catalogue: refuse a write that breaks the shapes, let only the curator withdraw a dataset,
# and keep a ticket open for as long as a dataset lacks what is recommended.

@prefix ev:   <http://EventFramework/Schema/> .
@prefix sh:   <http://www.w3.org/ns/shacl#> .
@prefix dcat: <http://www.w3.org/ns/dcat#> .
@prefix dct:  <http://purl.org/dc/terms/> .
@prefix :     <http://example.org/catalogue/> .

:DatasetShape a sh:NodeShape ;
  sh:targetClass dcat:Dataset ;
  sh:property [
    sh:path dct:title ; sh:minCount 1 ; sh:uniqueLang true ;
    sh:message "a dataset needs a title, and only one in each language"
  ], [
    sh:path ( dcat:distribution dcat:accessURL ) ; sh:nodeKind sh:IRI ;
    sh:message "an access URL must be an IRI"
  ], [
    sh:path dct:license ; sh:minCount 1 ; sh:severity sh:Warning ;
    sh:message "a dataset should have a licence"
  ] .

# A violation refuses the write. A warning lets it in, and fires.
:DatasetFaulty a ev:AtomicEvent ;
  ev:on ev:Violation ;
  ev:shape :DatasetShape ;
  ev:refuse "{{ focus }}: {{ message }}" .

:DatasetMended a ev:AtomicEvent ;
  ev:on ev:Repair ;
  ev:shape :DatasetShape .

# One rule and one action for both, so that a dataset's messages keep their order.
:DatasetTicket a ev:ComplexEvent ;
  ev:partitionBy "?focus ?shape" ;
  ev:stages (
    [ ev:await [ ev:operator ev:Or ;
                 ev:operands [ ev:event :DatasetFaulty ; ev:as "faulty" ], :DatasetMended ] ]
  ) ;
  ev:takeAction [
    a ev:Webhook ;
    ev:url "https://tickets.invalid/datasets" ;
    ev:body """{"dataset": {{ focus }}, "problem": {{ message }}, "open": {{ faulty_count > 0 }}}"""
  ] .

:DatasetWithdrawn a ev:AtomicEvent ;
  ev:on ev:Delete ;
  ev:match "?dataset a dcat:Dataset FILTER(ev:user() != 'curator')" ;
  ev:refuse "only the curator may withdraw {{ dataset }}" .
`,rules:["DatasetFaulty","DatasetMended","DatasetTicket","DatasetWithdrawn"],sample:{steps:[{update:'INSERT DATA { :rain a dcat:Dataset ; dct:title "Rainfall"@en }'},{update:'INSERT DATA { :rain dct:t\
itle "Rain"@en }'},{update:'INSERT DATA { :rain dcat:distribution [ dcat:accessURL "rain.csv" ] }'},{update:"INSERT DATA { :rain dct:license :open }"}]}},{id:"alerts",title:"Alertmanager",about:"A nes\
ted webhook split into events, an alarm that repeats, and a limit on the rate",turtle:`# Takes the webhook of Prometheus's Alertmanager as it comes, at /-/events/AlertReceived, and reminds a chat
# channel every half hour of each critical alert that is still firing.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/alerts/> .

:AlertReceived a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:each "/alerts" ;
  ev:field "status", "fingerprint",
    [ ev:name "name" ; ev:path "/labels/alertname" ],
    [ ev:name "severity" ; ev:path "/labels/severity" ],
    [ ev:name "since" ; ev:path "/startsAt" ; ev:datatype xsd:dateTime ],
    [ ev:name "team" ; ev:path "../receiver" ] .

:StillFiring a ev:ComplexEvent ;
  ev:partitionBy "?fingerprint" ;
  ev:stages (
    [ ev:await [ ev:event :AlertReceived ; ev:where "?status = 'firing' && ?severity = 'critical'" ] ]
    [ ev:await [ ev:operator ev:Not ; ev:operands [ ev:event :AlertReceived ; ev:where "?status = 'resolved'" ] ] ;
      ev:within "PT30M" ; ev:fireEachTime true ]
  ) ;
  ev:takeAction :Remind .

# Where the URL is itself a secret, as Slack's is, write "{{ secret('chat') }}".
:Remind a ev:Webhook ;
  ev:url "https://chat.invalid/hook" ;
  ev:maxRate 1 ;
  ev:body '{"text": "Reminder {{ occurrence }} for {{ team }}: {{ name }} has been firing since {{ since }}"}' .
`,rules:["AlertReceived","StillFiring"],sample:{steps:[{event:"AlertReceived",fields:{receiver:"storage",status:"firing",groupLabels:{},alerts:[{status:"firing",fingerprint:"a1",startsAt:"2026-01-01T0\
0:00:00Z",labels:{alertname:"DiskFull",severity:"critical"}},{status:"firing",fingerprint:"b2",startsAt:"2026-01-01T00:00:00Z",labels:{alertname:"DiskSlow",severity:"warning"}}]}},{wait:"PT1H"},{event:"\
AlertReceived",fields:{receiver:"storage",alerts:[{status:"resolved",fingerprint:"a1"}]}},{wait:"P1D"}]}},{id:"cold-room",title:"Cold room",about:"A sensor over MQTT, and an alarm published back",turtle:`\
# Reads sensors over MQTT, and publishes an alarm for a room that has been too warm for three
# readings in a row. Start the server with --mqtt mqtt://localhost.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/cold/> .

:RoomReading a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:topic "rooms/{{ room }}/climate" ;
  ev:field [ ev:name "celsius" ; ev:path "/temperature/value" ; ev:datatype xsd:decimal ] .

:TooWarm a ev:ComplexEvent ;
  ev:partitionBy "?room" ;
  ev:contiguous true ;
  ev:stages (
    [ ev:await [ ev:event :RoomReading ; ev:where "?celsius > 8" ; ev:minRecurrence 3 ;
                 ev:select "SELECT (MAX(?celsius) AS ?peak) {}" ] ]
  ) ;
  ev:takeAction :RoomAlarm .

:RoomAlarm a ev:Publish ;
  ev:topic "alarms/{{ room }}" ;
  ev:body '{"peak": {{ peak }}}' .
`,rules:["RoomReading","TooWarm"],sample:{steps:[{topic:"rooms/cellar/climate",body:'{"temperature": {"value": 9}}'},{topic:"rooms/cellar/climate",body:'{"temperature": {"value": 4}}'},{topic:"rooms/c\
ellar/climate",body:'{"temperature": {"value": 9}}'},{topic:"rooms/cellar/climate",body:'{"temperature": {"value": 11.5}}'},{topic:"rooms/dairy/climate",body:'{"temperature": {"value": 12}}'},{topic:"\
rooms/cellar/climate",body:'{"temperature": {"value": 10}}'}]}},{id:"daily-report",title:"Daily report",about:"A window in local time, also when it is empty",turtle:`# Mails the sales since the last r\
eport at 08:00 in Berlin on each working day, in summer as in
# winter, and also if there were none.

@prefix ev: <http://EventFramework/Schema/> .
@prefix :   <http://example.org/sales/> .

:SaleBooked a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?sale :amount ?amount" .

:DailySales a ev:Stream ;
  ev:from :SaleBooked ;
  ev:cron "0 8 * * MON-FRI" ;
  ev:timeZone "Europe/Berlin" ;
  ev:fireWhenEmpty true ;
  ev:select "SELECT (COUNT(*) AS ?count) (SUM(?amount) AS ?total) {}" ;
  ev:takeAction :SalesReport .

:SalesReport a ev:Mail ;
  ev:to "sales@example.invalid" ;
  ev:subject "{{ count }} sales, {{ total }} in all" .
`,rules:["SaleBooked","DailySales"],sample:{steps:[{update:"INSERT DATA { :a :amount 20 . :b :amount 5 }"},{wait:"PT7H"},{wait:"P1D"},{wait:"P1D",update:"INSERT DATA { :c :amount 7 }"},{wait:"P2D"}]}},
{id:"mu-deltas",title:"Deltas for mu.semte.ch",about:"A body in another system's format",turtle:`# Send each request's change in the delta format v0.0.1 of mu.semte.ch, which its microservices take at\
 /delta.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix :    <http://example.org/mu/> .

:Delta a ev:AtomicEvent ;
  ev:on ev:Change ;
  ev:match "GRAPH ?g { ?s ?p ?o }" ;
  ev:takeAction :Notify .

:Notify a ev:Webhook ;
  ev:url "https://service.invalid/delta" ;
  ev:body """[{
    "inserts": [{% for quad in event.data.inserted %}
      {"subject": {{ quad.subj }}, "predicate": {{ quad.pred }}, "object": {{ quad.obj }}, "graph": {{ quad.graph }}}
      {% if not loop.last %},{% endif %}{% endfor %}],
    "deletes": [{% for quad in event.data.deleted %}
      {"subject": {{ quad.subj }}, "predicate": {{ quad.pred }}, "object": {{ quad.obj }}, "graph": {{ quad.graph }}}
      {% if not loop.last %},{% endif %}{% endfor %}]
  }]""" .
`,rules:["Delta"],sample:{steps:[{update:"INSERT DATA { GRAPH :g { :a :p 1, 2 } }"},{update:"INSERT DATA { :a :p 3 }"},{update:"DROP GRAPH :g"}]}},{id:"order-flow",title:"Order flow",about:"Conditions\
 on another store and a service, branches, and SOAP",turtle:`# An integration flow, in the operators of the Message Transformation Model: receive an order, validate
# it, enrich it from a second store and an HTTP service, branch on its value, split it into lines,
# translate each to XML for a SOAP service, and reply.
#
# POST /-/events/OrderReceived?wait=true replies with OrderAccepted's firing, if there is one.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/orders/> .

# Receive, and validate the types.
:OrderReceived a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field [ ev:name "order" ; ev:datatype ev:IRI ],
           [ ev:name "customer" ; ev:datatype ev:IRI ],
           [ ev:name "total" ; ev:datatype xsd:decimal ] .

# Validate the content, and enrich. A list fixes the order of the conditions.
:OrderAccepted a ev:ComplexEvent ;
  ev:partitionBy "?order" ;
  ev:stages ( [ ev:await :OrderReceived ] ) ;
  ev:hasCondition (
    "?total > 0"
    [ ev:endpoint "https://crm.invalid/sparql" ;
      ev:select "SELECT ?currency { ?customer :currency ?currency }" ]
    [ ev:call :GetRate ]
  ) ;
  ev:takeAction :AskForApproval, :SendLine .

:GetRate a ev:Webhook ;
  ev:method "GET" ;
  ev:url "https://rates.invalid/to-euro/{{ currency }}" ;
  ev:answer [ ev:name "rate" ; ev:path "/rate" ; ev:datatype xsd:decimal ] .

# Switch: the two guards exclude each other.
:AskForApproval a ev:Mail ;
  ev:where "?total * ?rate >= 10000" ;
  ev:to "sales@example.org" ;
  ev:subject "Please approve {{ order }}: {{ total }} {{ currency }}" .

# Split, translate and invoke.
:SendLine a ev:Soap ;
  ev:where "?total * ?rate < 10000" ;
  ev:forEach "SELECT ?article ?quantity { ?order :line [ :article ?article ; :quantity ?quantity ] } ORDER BY ?article" ;
  ev:endpointaddress "https://warehouse.invalid/soap" ;
  ev:namespace "urn:warehouse" ;
  ev:methodename "ship" ;
  ev:parameter [ ev:name "order" ; ev:value "?order" ] ;
  ev:body "<line><article>{{ article }}</article><quantity>{{ quantity }}</quantity></line>" ;
  ev:onFailure [ a ev:Log ; ev:body "{{ article }} of {{ order }} was not shipped: {{ error }}" ] .
`,rules:["OrderReceived","OrderAccepted"],sample:{data:":o1 :line [ :article 'bolt' ; :quantity 10 ], [ :article 'nut' ; :quantity 20 ] . :o2 :line [ :article 'crane' ; :quantity 1 ] .",replies:{GetRate:{
rate:1.25}},endpoints:{"https://crm.invalid/sparql":":c :currency 'CHF' ."},steps:[{event:"OrderReceived",fields:{order:":o1",customer:":c",total:100}},{event:"OrderReceived",fields:{order:":o2",customer:"\
:c",total:8e3}},{event:"OrderReceived",fields:[{order:":o3",customer:":c",total:0},{order:":o4",customer:":unknown",total:5}]},{event:"OrderReceived",fields:{order:":o5",customer:":c",total:"much"}}]}},
{id:"nightly-stock",title:"Nightly stock",about:"A timer and a signal",turtle:`# A flow on a schedule, in the operators of the Message Transformation Model: every night, find the
# articles that run low, and signal each to the rule that reorders it.

@prefix ev:  <http://EventFramework/Schema/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix :    <http://example.org/stock/> .

:Nightly a ev:AtomicEvent ;
  ev:on ev:Timer ;
  ev:initializeAt "2026-01-01T02:00:00Z"^^xsd:dateTime ;
  ev:period "P1D" ;
  ev:takeAction [
    a ev:Signal ;
    ev:forEach """SELECT ?article (?minimum * 2 - ?stock AS ?quantity) {
                    ?article :stock ?stock ; :minimum ?minimum FILTER(?stock < ?minimum)
                  } ORDER BY ?article""" ;
    ev:event :StockLow
  ] .

# It can also be posted to, to reorder by hand.
:StockLow a ev:AtomicEvent ;
  ev:on ev:External ;
  ev:field [ ev:name "article" ; ev:datatype ev:IRI ], [ ev:name "quantity" ; ev:datatype xsd:positiveInteger ] ;
  ev:partitionBy "?article" ;
  ev:throttle "P3D" ;
  ev:takeAction :Reorder .

:Reorder a ev:Webhook ;
  ev:url "https://supplier.invalid/orders" ;
  ev:contentType "application/xml" ;
  ev:body '<order article="{{ article }}" quantity="{{ quantity }}"/>' .
`,rules:["Nightly","StockLow"],sample:{data:":bolt :stock 3 ; :minimum 10 . :nut :stock 50 ; :minimum 10 .",steps:[{wait:"PT1H"},{wait:"PT1H"},{wait:"P2D"},{wait:"P1D"}]}}];var ie,gh,Wm,zt,co,yr,vh,mr,wh,po,uo,yh,pi=Symbol.for("pv"),br={},xr=[],$m=/^m(i|n|o|s|text|space)$/,bh=Array.isArray,xh=xr.slice,un=Object.assign;function cn(n){n&&n.parentNode&&n.remove()}function gr(n,e,t,i,r){var s={type:n,props:e,key:t,ref:i,__k:null,__:null,__b:0,__e:null,__c:null,constructor:pi,__v:r||++gh,__i:-1,__u:0};return!r&&ie.vnode&&ie.vnode(s),s}function E(n){return n.children}function vr(n,e){this.props=n,this.context=e,this.__g=0}function fn(n,e){if(e!=null){for(var t;e<n.__k.length;e++)if((t=n.__k[e])&&t.__e)return t.__e;if(typeof n.type!=
"function"||n.props.__P)return null}return n.__&&fn(n.__,n.__i+1)}function fo(n){(8&n.__g||(n.__g|=8,zt.push(n),yr++))&&co==ie.debounceRendering||((co=ie.debounceRendering)||queueMicrotask)(kh)}function kh(){
try{for(var n,e,t,i,r,s,o,l=1;zt.length;)if(ie.__k&&ie.__k(),zt.length>l&&zt.sort(vh),n=zt.shift(),l=zt.length,n&&8&n.__g&&(r=n.__P)&&(i=(e=n.__v).__e,s=[],o=[],(t=un({constructor:pi},e)).__v=e.__v+1,
ie.vnode&&ie.vnode(t),mo(r,t,e,n.__n,r.namespaceURI,32&e.__u?[i]:null,s,i||fn(e),32&e.__u,o),t.__v=e.__v,t.__.__k[t.__i]=t,Th(s,t,o),e.__=e.__e=null,t.__e!=i))for(;(t=t.__)&&t.__c&&!t.props.__P;)t.__e=
null,t.__k.some(function(a){return a&&(t.__e=a.__e)})}finally{(yr=zt.length)&&(co||queueMicrotask)(kh)}}function Sh(n,e,t,i,r,s,o,l,a,h,c){var f,d,p,m,g,v,w,b=i.__k||xr;for(bh(e)||(e=[e]),a=jm(t,e,b,a,
v=e.length),f=0;f<v;f++)(p=t.__k[f])!=null&&(d=~p.__i&&b[p.__i]||br,p.__i=f,w=mo(n,p,d,r,s,o,l,a,h,c),m=p.__e,(d.ref!=p.ref||8&d.__u)&&(d.ref&&go(d.ref,null,p,d),p.ref&&c.push(p.ref,p.__c||m,p)),g=g||
m,!(4&p.__u)||p.__v&&a&&a==d.__e&&typeof p.type=="function"?typeof p.type=="function"&&w!==void 0?a=w:m&&(a=m.nextSibling):a=Eh(p,a,n,!d.__v),d.__&&(d.__=d.__e=null),p.__u&=-21);return t.__e=g,a}function jm(n,e,t,i,r){
var s,o,l,a,h,c,f,d,p,m=t.length,g=m,v=0,w=0,b=n.__k=Array(r);for(s=0;s<r;s++)(o=e[s])!=null&&typeof o!="boolean"&&typeof o!="function"?(typeof o!="object"||o.constructor===String?o=b[s]=gr(null,o):bh(
o)?o=b[s]=gr(E,{children:o}):o.constructor===pi&&o.__b?o=b[s]=gr(o.type,o.props,o.key,o.ref,o.__v):b[s]=o,a=s+v,o.__=n,o.__b=n.__b+1,l=null,~(h=o.__i=qm(o,t,a,g))&&(g--,(l=t[h])&&(l.__u|=2)),l&&l.__v?
(o.__u|=16,h==a-1?v--:h==a+1?v++:h!=a&&(h>a?v--:v++,w=1)):(~h||(r>m?v--:r<m&&v++),typeof o.type!="function"&&(o.__u|=4))):b[s]=null;if(w){for(c=[],f=[],s=0;s<r;s++)if((o=b[s])&&16&o.__u){for(v=0,d=c.length;v<
d;)c[p=v+d>>1]<o.__i?v=p+1:d=p;c[v]=o.__i,f[s]=v+1}for(v=c.length;s--;)f[s]&&(f[s]==v?v--:b[s].__u|=4)}if(g)for(s=0;s<m;s++)!(l=t[s])||2&l.__u||(l.__e==i&&(i=fn(l)),vo(l,l));return i}function Eh(n,e,t,i){
var r,s,o,l,a;if(typeof n.type=="function"){if(n.props.__P)return e;if(r=n.__k)for(s=0;s<r.length;s++)(o=r[s])&&(o.__=n,e=Eh(o,e,t,!1));return e}for(e&&!e.parentNode&&(e=fn(n))&&!e.parentNode&&(e=null),
l=n.__e,a=e;a&&a.nodeType==8;)a=a.nextSibling;for(l!=a&&(!i&&t.moveBefore&&l.parentNode?t.moveBefore(l,e):t.insertBefore(l,e||null)),e=l;(e=e&&e.nextSibling)&&e.nodeType==8&&!e.data.startsWith("$s");)
;return e}function qm(n,e,t,i){var r,s=n.key,o=n.type,l=e[t],a=l&&!(2&l.__u);if(l===null&&s==null||a&&s==l.key&&o==l.type)return t;if(i>(a?1:0)){for(r=t-1;r>=0;r--)if((l=e[r])&&!(2&l.__u)&&s==l.key&&o==l.type)return r;
for(r=t+1;r<e.length;r++)if((l=e[r])&&!(2&l.__u)&&s==l.key&&o==l.type)return r}return-1}function mh(n,e,t){t==null&&(t=""),e[0]=="-"?n.setProperty(e,t):n[e]=t}function pr(n,e,t,i,r){var s,o;if(e=="sty\
le")if(typeof t=="string")n.style.cssText=t;else{if(typeof i=="string"&&(n.style.cssText=i=""),i)for(e in i)t&&e in t||mh(n.style,e);if(t)for(e in t)i&&t[e]===i[e]||mh(n.style,e,t[e])}else if(e[0]=="o"&&
e[1]=="n")typeof t!="function"&&(t=null),(n.__e||(n.__e={}))[e]=t,t&&typeof i=="function"||(o=uo[e]||(uo[e]=zm(e)),(n.__a||(n.__a={}))[e]=po,s=e!=(e=e.replace(wh,"$1")),(e=e.slice(2))[0]<"a"&&(e=e.toLowerCase()),
t?n.addEventListener(e,o,s):n.removeEventListener(e,o,s));else{if(r=="http://www.w3.org/2000/svg")e=e.replace(/xlink(H|:h)/,"h").replace(/sName$/,"s");else if(e!="width"&&e!="height"&&e!="href"&&e!="l\
ist"&&e!="form"&&e!="tabIndex"&&e!="download"&&e!="rowSpan"&&e!="colSpan"&&e!="role"&&e!="popover"&&e in n)try{return void(n[e]=t??"")}catch{}if(typeof t=="function")return;t==null||t===!1&&e[4]!="-"?
n.removeAttribute(e):n.setAttribute(e,e=="popover"&&t==1?"":t)}}function zm(n){return function(e){var t=this.__e;if(t){if(t=t[n],e[mr]==null)e[mr]=po++;else if(e[mr]<this.__a[n])return;return t(ie.event?
ie.event(e):e)}}}function mo(n,e,t,i,r,s,o,l,a,h){var c,f,d,p,m,g,v,w,b,y,x,k,A,S,T,P,O,C,_=e.type;if(e.constructor!==pi)return null;128&t.__u&&(a=32&t.__u,c=t.__c.__z)&&(e.__u|=a,f=s=[],c.nodeType==8?
l=wr(c,s):s.push(c),l=s[0]||l),(c=ie.__b)&&c(e);e:if(typeof _=="function"){d=o.length;try{if(w=e.props,b=(c=_.prototype)&&c.render,y=(c=_.contextType)&&i[c.__c],x=c?y?y.props.value:c.__:i,(p=t.__c)?(e.
__c=p,2&p.__g&&(p.__g|=1)):(b?e.__c=p=new _(w,x):(e.__c=p=new vr(w,x),p.constructor=_,p.render=Gm),y&&y.sub(p),p.state||(p.state={}),p.__n=i,p.__g|=8,p.__h=[],p.__k=[]),b&&(p.__s||(p.__s=p.state),_.getDerivedStateFromProps&&
(p.__s==p.state&&(p.__s=un({},p.__s)),un(p.__s,_.getDerivedStateFromProps(w,p.__s)))),m=p.props,g=p.state,p.__v=e,t.__c){if(w!==m&&b&&!_.getDerivedStateFromProps&&p.componentWillReceiveProps&&p.componentWillReceiveProps(
w,x),e.__v==t.__v&&!(8&p.__g)||!(4&p.__g)&&p.shouldComponentUpdate&&p.shouldComponentUpdate(w,p.__s,x)===!1){e.__v!=t.__v&&(p.props=w,p.state=p.__s,p.__g&=-9),e.__e=t.__e,e.__k=t.__k,e.__k.some(function(I){
I&&(I.__=e)}),xr.push.apply(p.__h,p.__k),p.__k=[],p.__h.length&&o.push(p),l=fn(t);break e}p.componentWillUpdate&&p.componentWillUpdate(w,p.__s,x),b&&p.componentDidUpdate&&p.__h.push(function(){p.componentDidUpdate(
m,g,v)})}else b&&!_.getDerivedStateFromProps&&p.componentWillMount&&p.componentWillMount(),b&&p.componentDidMount&&p.__h.push(p.componentDidMount);p.context=x,p.props=w,p.__P=n,p.__g&=-5,k=ie.__r,A=b?
1:25;do p.__g&=-9,k&&k(e),c=p.render(p.props,p.state=p.__s,p.context);while(8&p.__g&&--A);b&&(xr.push.apply(p.__h,p.__k),p.__k=[]),p.state=p.__s,p.getChildContext&&(i=un({},i,p.getChildContext())),b&&
t.__c&&p.getSnapshotBeforeUpdate&&(v=p.getSnapshotBeforeUpdate(m,g)),S=c&&c.type===E&&c.key==null?c.props.children:c,w.__P&&(c=l,r=(n=w.__P).namespaceURI,a=s=null,t.props&&t.props.__P!=n&&(t.__k.some(
function(I){I&&vo(I,I)}),t.__k=null),l=t.__k&&fn(t,0)),l=Sh(n,S,e,t,i,r,s,o,l,a,h),w.__P&&(e.__e=null,l=c),e.__u&=-161,f&&f.some(cn),p.__h.length&&o.push(p),1&p.__g&&(p.__g&=-4)}catch(I){if(o.length=d,
e.__v=null,a||s)if(I&&I.then){if(e.__u|=128|a,s){for(~(O=s.indexOf(l||void 0))||(O=s.length);(C=s[O-1])&&C.nodeType==8;)O--;for(;O<s.length;O++)if(C=s[O])if(s[O]=null,T){if(C==P)break}else{if(C.nodeType!=
8)break;C.data.startsWith("$s")&&(P=wr(T=C))}}if(!T){for(;l&&l.nodeType==8&&l.nextSibling;)l=l.nextSibling;T=l}(c=wr(T=e.__c.__z||(e.__c.__z=T)))?(e.__e=T,l=c):e.__e=l,l=l&&l.nextSibling}else s&&s.some(
cn);else e.__e=t.__e;e.__k||(e.__k=t.__k||[]),e.__k.some(function(B){B&&(B.__=e)}),I&&I.then||Ah(e),(c=t.__c)&&c.__v!=e&&((e.__c=c).__v=e),ie.__e(I,e,t)}}else l=e.__e=Um(t.__e,e,t,i,r,s,o,a,h,n);return(c=
ie.diffed)&&c(e),l}function wr(n,e){if(n&&n.nodeType==8&&n.data.startsWith("$s"))for(var t=1;n=n.nextSibling;){if(n.nodeType==8){if(n.data.startsWith("$s"))t++;else if(n.data.startsWith("/$s")&&!--t)return n}
e&&e.push(n)}}function Ah(n){n&&(n.__c&&(n.__c.__g|=4),n.__k&&n.__k.some(Ah))}function Th(n,e,t){for(var i=0;i<t.length;)go(t[i++],t[i++],t[i++]);ie.__c&&ie.__c(e,n),n.some(function(r){try{n=r.__h,r.__h=
[],n.some(function(s){s.call(r)})}catch(s){ie.__e(s,r.__v)}})}function Um(n,e,t,i,r,s,o,l,a,h){var c,f,d,p,m,g,v,w,b=t.props||br,y=e.props,x=e.type;if(x=="svg"?r="http://www.w3.org/2000/svg":x=="math"?
r="http://www.w3.org/1998/Math/MathML":r||(r="http://www.w3.org/1999/xhtml"),s){for(c=0;c<s.length;c++)if((m=s[c])&&(x?m.localName==x:m.nodeType==3)){n=m,s[c]=null;break}}if(!n){if(w=h.ownerDocument||
document,!x)return w.createTextNode(y);n=w.createElementNS(r,x,y.is?y:h),l&&(ie.__m&&ie.__m(e,s),l=!1),s=null}if(x){if(h=x=="template"&&n.content||n,s=x=="textarea"&&y.defaultValue!=null?null:s&&xh.call(
h.childNodes),!l&&s)for(b={},c=0;c<n.attributes.length;c++)b[(m=n.attributes[c]).name]=m.value;for(c in b)m=b[c],c=="dangerouslySetInnerHTML"?d=m:c=="children"||c in y||c=="value"&&"defaultValue"in y||
c=="checked"&&"defaultChecked"in y||pr(n,c,null,m,r);for(c in y)m=y[c],c=="children"?p=m:c=="dangerouslySetInnerHTML"?f=m:c=="value"?g=m:c=="checked"?v=m:l&&typeof m!="function"||b[c]===m||pr(n,c,m,b[c],
r);f?(l||d&&(f.__html==d.__html||f.__html==n.innerHTML)||(n.innerHTML=f.__html),e.__k=[]):(d&&(n.textContent=""),(x=="foreignObject"||r=="http://www.w3.org/1998/Math/MathML"&&$m.test(x))&&(r="http://w\
ww.w3.org/1999/xhtml"),Sh(h,p,e,t,i,r,s,o,s?s[0]:t.__k&&fn(t,0),l,a),s&&s.some(cn)),l&&x!="textarea"||(c="value",x=="progress"&&g==null?n.removeAttribute(c):g==null||g===n[c]&&(x!="progress"||g)||pr(n,
c,g,b[c],r),c="checked",v!=null&&v!=n[c]&&pr(n,c,v,b[c],r))}else b===y||l&&n.data==y||(n.data=y);return n}function go(n,e,t,i){try{typeof n=="function"?e?e.__x=n(e)||1:i&&(i=i.__c||i.__e)&&(e=i.__x)&&
(i.__x=null,typeof e=="function"?e():n(null)):n.current=e}catch(r){ie.__e(r,t)}}function vo(n,e,t){var i,r,s,o;if(ie.unmount&&ie.unmount(n),!(i=n.ref)||i.current&&i.current!=n.__e||go(i,null,e,n),i=n.
__c){if(i.componentWillUnmount)try{i.componentWillUnmount()}catch(l){ie.__e(l,e)}i.__P=i.__n=null}if(i=n.__k)for(o=0;o<i.length;o++)i[o]&&vo(i[o],e,typeof n.type!="function"||t&&!n.props.__P);t||((i=n.
__c)&&(i=i.__z)&&(r=wr(i,s=[]))&&(i==n.__e&&s.some(cn),cn(r),cn(i)),cn(n.__e)),n.__e=n.__c=n.__=null}function Gm(n,e,t){return this.constructor(n,t)}function Ln(n,e){var t,i,r,s;ie.__&&ie.__(n,e),e.nodeType==
9&&(e=e.documentElement),i=(t=n&&32&n.__u)?null:e.__k,e.__k=gr(E,{children:[n]}),r=[],s=[],mo(e,e.__k,i||br,br,e.namespaceURI,i?null:e.firstChild?xh.call(e.childNodes):null,r,i?i.__e:e.firstChild,t,s),
Th(r,e.__k,s),e.__k.props.children=null}function Ch(n){function e(t){var i,r;return this.getChildContext||(i=new Set,(r={})[e.__c]=this,this.getChildContext=function(){return r},this.shouldComponentUpdate=function(s){this.props.value!=s.value&&
i.forEach(function(o){o.__g|=4,fo(o)})},this.sub=function(s){i.add(s);var o=s.componentWillUnmount;s.componentWillUnmount=function(){i.delete(s),o&&o.call(s)}}),t.children}return e.__c="__cC"+yh++,e.__=
n,e.Provider=(e.Consumer=function(t,i){return t.children(i)}).contextType=e,e}ie={__e:function(n,e,t,i){for(var r,s,o;e=e.__;)if((r=e.__c)&&(e=r.__v)&&!(1&r.__g)){r.__g|=4;try{if((o=(s=r.constructor)&&s.getDerivedStateFromError)&&r.setState(s.getDerivedStateFromError(n)),r.componentDidCatch&&
(r.componentDidCatch(n,i||{}),o=1),o&&8&r.__g)return void(r.__g|=2)}catch(l){n=l}}throw yr=0,n}},gh=0,Wm=function(n){return n!=null&&n.constructor===pi},vr.prototype.setState=function(n,e){var t=this.
__s;t&&t!=this.state||(t=this.__s=un({},this.state)),typeof n=="function"&&(n=n(un({},t),this.props)),n&&(un(t,n),this.__v&&(e&&this.__k.push(e),fo(this)))},vr.prototype.forceUpdate=function(n){this.__v&&
(this.__g|=4,n&&this.__h.push(n),fo(this))},vr.prototype.render=E,zt=[],yr=0,vh=function(n,e){return n.__v.__b-e.__v.__b},mr=Symbol(),wh=/(PointerCapture)$|Capture$/i,po=0,uo={},yh=0;var Lh,De,_h,wo=Object.is,kr=0,Ih=[],Sr=[],Ae=ie,Oh=Ae.__r,Rh=Ae.diffed,Mh=Ae.__c,Nh=Ae.unmount;function gi(n){var e=Lh++;Ae.__h&&Ae.__h(De,e,kr||n),kr=0;var t=De.__H||(De.__H={__:[],__h:[]});return t.
__[e]||(t.__[e]={})}function H(n){return kr=1,Km(Vh,n)}function Km(n,e,t){var i,r=gi(2);return r.t=n,r.__c||(r.__=[t?t(e):Vh(void 0,e),function(s){var o=(r.__N||r.__)[0],l=r.t(o,s);wo(o,l)||(r.__N=[l,
r.__[1]],r.__c.setState({}))}],r.__c=De,De.__f||(De.__f=!0,De.shouldComponentUpdate=(i=De.shouldComponentUpdate,function(s,o,l){var a=this.__H;if(!a)return!0;var h=!1,c=this.props!=s;if(a.__.some(function(d){
d.__N&&(h=!0,wo(d.__[0],d.__N[0])||(c=!0))}),i){var f=i.call(this,s,o,l);return h?f||c:f}return!h||c}))),r.__}function we(n,e){var t=gi(3);!Ae.__s&&xo(t.__H,e)&&(t.__P=!0,t.__=n,t.u=e,De.__H.__h.push(
t))}function dn(n,e){var t=gi(4);!Ae.__s&&xo(t.__H,e)&&(t.__P=!1,t.__=n,t.u=e,De.__h.push(t))}function me(n){return kr=5,bo(function(){return{current:n}},[])}function bo(n,e){var t=gi(7);return xo(t.__H,e)&&(t.__=n(),t.__H=e),t.__}function Bh(n){var e=De.context[n.__c],t=gi(9);return t.c=n,e?(t.__==null&&(t.__=!0,e.sub(De)),e.props.value):n.__}function Fh(n){for(var e,t=[],i=function(){try{mi(e)}catch(r){n?Ae.__e(r,{__:(e=e.__P)&&e.__v}):(e.__c=function(){throw r},t.push(e))}};e=Sr.shift();)i();Sr=t}function Ym(){var n;do for(Fh(1);n=Ih.shift();){
var e=n.__H;if(n.__P&&e)try{e.__h.some(mi),e.__h.some(yo),e.__h=[]}catch(t){e.__h=[],Ae.__e(t,n.__v)}}while(Sr.length)}Ae.__k=Fh,Ae.__r=function(n){Oh&&Oh(n);var e=n.__c,t=e.__H;t&&(De==e?e.__h=[]:(t.
__h.some(mi),t.__h.some(yo)),t.__h=[],t.__.some(function(i){i.__N&&(i.__=i.__N),i.u=i.__N=void 0})),De=e,Lh=0},Ae.diffed=function(n){Rh&&Rh(n);var e=n.__c;e&&e.__H&&(e.__H.__h.length&&Ph(Ih.push(e)),e.
__H.__.some(function(t){t.u&&(t.__H=t.u)})),De=null},Ae.__c=function(n,e){e.some(function(t){try{t.__h.some(mi),t.__h=t.__h.filter(function(i){return!i.__||yo(i)})}catch(i){t.__h=[function(){throw i}]}}),
Mh&&Mh(n,e)},Ae.unmount=function(n){Nh&&Nh(n);var e,t,i=n.__c;i&&i.__H&&(i.__H.__.some(function(r){try{if(r.__P&&r.__c){if(t===void 0){for(t=n.__;t&&(!t.__c||!t.__c.__P);)t=t.__;t=t&&t.__c}r.__P=t,Ph(
Sr.push(r))}else mi(r)}catch(s){e=s}}),i.__H=void 0,e&&Ae.__e(e,i.__v))};var Dh=typeof requestAnimationFrame=="function";function Xm(n){var e=function(){clearTimeout(t),Dh&&cancelAnimationFrame(i),setTimeout(
n)},t=setTimeout(e,35),i=Dh&&requestAnimationFrame(e)}function Ph(n){n!=1&&_h==Ae.requestAnimationFrame||((_h=Ae.requestAnimationFrame)||Xm)(Ym)}function mi(n){var e=n.__c;typeof e=="function"&&(n.__c=
void 0,e())}function yo(n){n.__c=n.__()}function xo(n,e){return!n||n.length!=e.length||e.some(function(t,i){return!wo(t,n[i])})}function Vh(n,e){return typeof e=="function"?e(n):e}var xt="token",So="unauthorized";function K(n,...e){return String.raw(n,...e.map(encodeURIComponent))}function ge(n,e){let t=Object.entries(e).flatMap(([i,r])=>r?[[i,String(r)]]:[]);return t.length?`${n}\
?${new URLSearchParams(t).toString()}`:n}var vi=class extends Error{status;constructor(e,t){super(t),this.status=e}},wi=class{text;constructor(e){this.text=e}};function ko(n){return n instanceof wi?n.
text:Array.isArray(n)?`[${n.map(ko).join()}]`:typeof n!="object"||n===null?JSON.stringify(n):`{${Object.entries(n).filter(([,t])=>t!==void 0).map(([t,i])=>`${JSON.stringify(t)}:${ko(i)}`).join()}}`}async function ot(n,e={}){
let t=new URL(n,location.origin+location.pathname),i=new Headers(e.headers);i.set("x-requested-with","console");let r=localStorage.getItem(xt);r&&i.set("authorization",`Bearer ${r}`);let s=await fetch(
t,{cache:"no-store",...e,headers:i}).catch(()=>{throw new Error("The server does not answer. Check that triplewire serve is running.")});if(s.ok)return s;let o=await s.text(),a=s.headers.get("content-\
type")==="application/problem+json"?JSON.parse(o).detail:o.trim();throw s.status===401&&dispatchEvent(new Event(So)),new vi(s.status,a||`The server answered ${s.status}.`)}async function te(n,e,t){let r=t===
void 0?{}:{headers:{"content-type":"application/json"},body:ko(t)},s=await ot(`api/${e}`,{method:n,...r});return s.status===204?void 0:await s.json()}function j(n,e={}){return te("GET",ge(n,e))}function kt(n){
return n instanceof Error?n.message:String(n)}var Er=new Map,Ut="";function Tr(n){return Er.has(n)?Er.get(n):JSON.parse(sessionStorage.getItem(n)??"null")}function Ar(n,e){Er.set(n,e),sessionStorage.removeItem(n);try{sessionStorage.setItem(n,JSON.
stringify(e??null))}catch{}}function Hh(){return[...new Set([...Er.keys(),...Object.keys(sessionStorage)])].filter(Tr)}function Eo(n){let e=`
${n}`;return Hh().flatMap(t=>t.endsWith(e)?[t.slice(0,-e.length)]:[])}function Wh(n){Ut=n??"";for(let e of Ut?Eo(""):[])Ar(`${e}
${Ut}`,Tr(`${e}
`)),Ar(`${e}
`,void 0)}function Gt(n,e){let[t]=H(`${n}
${Ut}`),[i,r]=H(()=>Tr(t));return[i??e,o=>{r(o),Ar(t,o)}]}function $h(){for(let n of Eo(Ut))Ar(`${n}
${Ut}`,void 0)}var In="draft ";function Cr(){return Eo(Ut).filter(n=>n.startsWith(In)).map(n=>({href:n.slice(In.length),graph:Tr(`${n}
${Ut}`).graph}))}function _r(){return Hh().some(n=>n.startsWith(In))}var le=1500;function q(n,e,t){let i=JSON.stringify(e),[r,s]=H(),[o,l]=H(0);return we(()=>{let a,h=!1,c=async f=>{let d=f||!document.hidden?await n().then(p=>({data:p,error:void 0}),p=>({error:kt(p)})):
{};h||(s(p=>({...p?.key===i&&p,...d,key:i})),t&&(a=window.setTimeout(()=>{c(!1)},t)))};return c(!0),()=>{h=!0,clearTimeout(a)}},[i,o,t]),{...r?.key===i&&r,reload:()=>l(a=>a+1)}}var Ao="departure",Or="logged out",To=location.origin+location.pathname;function jh({token:n}){localStorage.setItem(xt,n),localStorage.removeItem(Or)}function Rr(){return localStorage.getItem(xt)!==null}
async function Mr(n,e){jh(await te("POST","session",{name:n,password:e}))}async function qh(){await te("DELETE","session"),localStorage.removeItem(xt),localStorage.setItem(Or,"true")}async function zh(){
let n=localStorage.getItem(Or)!==null,e=await te("POST","session/authorization",{redirect:To,fresh:n}),t={...e,hash:location.hash};sessionStorage.setItem(Ao,JSON.stringify(t)),location.assign(e.url)}async function Uh(){
let n=new URLSearchParams(location.search);if(!n.has("state"))return;let e=JSON.parse(sessionStorage.getItem(Ao)??"null");if(sessionStorage.removeItem(Ao),history.replaceState(null,"",To+(e?.hash??"")),
e?.state!==n.get("state"))throw new Error("That login did not begin in this tab. Log in again.");let t=n.get("code");try{if(!t){let i=n.get("error_description")??n.get("error")??"it gave no code";throw new Error(
`The provider has refused the login: ${i}`)}jh(await te("POST","session/code",{redirect:To,code:t,verifier:e.verifier}))}catch(i){throw localStorage.setItem(Or,"true"),i}}function Q(n){return n.toLocaleString("en",{maximumFractionDigits:n<10?1:0})}function W(n,e,t=`${e}s`){return`${Q(n)} ${n===1?e:t}`}var Gh={day:864e5,hour:36e5,minute:6e4,second:1e3};function yi(n){let e=Object.
entries(Gh).find(([,t])=>n>=t&&n%t===0);return e?W(n/e[1],e[0]):`${Q(n)} ms`}function Nr(n){let e=[...Object.values(Gh),1].filter(o=>o<=n),[t=1,i=1]=e,s=[n-n%t,n%t-n%i].filter(Boolean).map(yi).join(" ")||
yi(0);return n%i?`over ${s}`:s}function bi(n){return n.slice(0,5).join(", ")+(n.length>5?` and ${n.length-5} more`:"")}function Kh(n){let e=new Date(n),t=e.toLocaleTimeString("sv"),i=e.toLocaleDateString(
"sv");return i===new Date().toLocaleDateString("sv")?t:`${i} ${t}`}function Se(n){return n.charAt(0).toUpperCase()+n.slice(1)}var Yh={rdf:"http://www.w3.org/1999/02/22-rdf-syntax-ns#",rdfs:"http://www\
.w3.org/2000/01/rdf-schema#",xsd:"http://www.w3.org/2001/XMLSchema#"};function Xh(n,e){return Object.entries({...Yh,...e}).filter(([,t])=>n.startsWith(t)&&/^[\p{L}\d_.-]+$/u.test(n.slice(t.length))).map(
([t,i])=>`${t}:${n.slice(i.length)}`)[0]}function Jh(n,e){let t=/^("(?:[^"\\\0-\x1f]|\\["\\bfnrt]|\\u[\da-fA-F]{4})+")(?:@[\w-]+|\^\^\S+)?$/.exec(n);if(t?.[1])return JSON.parse(t[1]);let i=Object.entries(
{...Yh,...e}).find(([r])=>n.startsWith(`${r}:`));return i?i[1]+n.slice(i[0].length+1):n.replace(/^<([^\s<>]*)>$/,"$1")}function Kt(n){return/^\w+:/.test(n)?n.replace(/.*[/#:](?=.)/,""):n}var Jm=Symbol.for("pv"),Qm=0;function u(n,e,t,i,r,s){e||(e={});var o,l,a=e;if("ref"in a&&typeof n!="function")for(l in a={},e)l=="ref"?o=e[l]:a[l]=e[l];var h={type:n,props:a,key:t,ref:o,__k:null,__:null,__b:0,__e:null,__c:null,constructor:Jm,
__v:--Qm,__i:-1,__u:0};return(r||s)&&(h.__source=r,h.__self=s),ie.vnode&&ie.vnode(h),h}function X({title:n,children:e}){return we(()=>{document.title=`${n} \xB7 Triplewire`},[n]),u("div",{class:"heading",children:[u("h1",{children:n}),e]})}function ne(n){return u("section",{"aria-label":n.
title,children:[u("div",{class:"heading",children:[u("h2",{children:n.title}),n.tools]}),n.children]})}function Y({children:n}){return u("p",{class:"empty",children:n})}function z({tone:n,children:e}){
return u("div",{class:`notice ${n}`,role:n==="bad"?"alert":"status",children:e})}function he({tone:n,children:e}){return u("span",{class:`badge ${n}`,children:e})}function U({loaded:n,otherwise:e,children:t}){
let{data:i,error:r,reload:s}=n;return u(E,{children:[r&&u(z,{tone:"bad",children:[u("p",{children:Se(r)}),i!==void 0&&u("p",{children:"What is shown may be out of date."}),u("p",{class:"tools",children:[
u("button",{onClick:s,children:"Try again"})," ",i===void 0&&e]})]}),i===void 0?!r&&u("p",{class:"muted",children:"Loading\u2026"}):t(i)]})}function re({rows:n,id:e,columns:t}){let i=Object.entries(t).map(([r,s])=>{let o={"#":"number",_:"acts"}[r.charAt(0)];return{title:o?r.slice(1):r,kind:o,cell:s}});return u("div",{class:"table",children:u(
"table",{children:[u("thead",{children:u("tr",{children:i.map(({title:r,kind:s})=>u("th",{class:s,children:s==="acts"?u("span",{class:"unseen",children:r}):r}))})}),u("tbody",{children:n.map((r,s)=>u(
"tr",{children:i.map(({title:o,kind:l,cell:a})=>u("td",{class:l,"data-title":o,children:a(r)}))},e(r,s)))})]})})}var xi=Ch(null);function ce(){return Bh(xi)}function Co(){let[n,e]=H(location.hash);we(()=>{let o=()=>e(location.hash);return o(),addEventListener("hashchange",o),()=>removeEventListener("hashchange",
o)},[]);let[,t="",i="",r]=/^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(n)??[],s=new URLSearchParams(`item=${i}`).get("item")??"";return{page:t,item:s,query:new URLSearchParams(r)}}function Qh(n){let{query:e}=Co(),
t=i=>{let[r=""]=location.hash.split("?");location.hash=ge(r,{...Object.fromEntries(e),[n]:i})};return[e.get(n)??"",t]}function Pe({text:n,most:e=200}){let[t,i]=H(!1);return n.length<=1.25*e?u(E,{children:n}):u(E,{children:[t?n:`${n.slice(0,e)}\u2026`," ",u("button",{type:"button",class:"link",onClick:()=>i(!t),children:t?
"less":W(n.length-e,"more character")})]})}function fe({time:n}){return u("time",{dateTime:n,title:n,children:Kh(n)})}function Le({name:n}){return u("a",{class:"name",href:K`#/rules/${n}`,children:n})}
function Pr({user:n,origin:e}){return e==="outside"?u(he,{tone:"warn",children:"past Triplewire"}):u(E,{children:[n||u("span",{class:"muted",children:"no user"})," ",e&&u(he,{tone:"plain",children:["f\
rom ",e]})]})}function Oe({bindings:n}){let e=Object.entries(n).map(([t,i])=>u("span",{class:"pair",children:[u("span",{class:"muted",children:t})," ",u(lt,{term:i})]}));return u("span",{class:"pairs",
children:e.length?e:u("span",{class:"muted",children:"no fields"})})}var Dr="http://www.w3.org/2001/XMLSchema#",Zm={[`${Dr}integer`]:/^[+-]?\d+$/,[`${Dr}decimal`]:/^[+-]?\d*\.\d+$/,[`${Dr}boolean`]:/^(true|false)$/};
function lt({term:n}){let{prefixes:e}=ce(),t=d=>Xh(d,e)??`<${d}>`,{type:i,value:r,datatype:s,"xml:lang":o,"its:dir":l}=n;if(typeof r!="string")return u(E,{children:[u("code",{children:"<<("})," ",u(lt,
{term:r.subject})," ",u(lt,{term:r.predicate})," ",u(lt,{term:r.object})," ",u("code",{children:")>>"})]});let a=l?`${o??""}--${l}`:o,h=s?.startsWith(Dr)&&Zm[s]?.test(r),c=a?`@${a}`:s?`^^${t(s)}`:"",f=h?
r:JSON.stringify(r)+c;return u("code",{class:i,title:i==="uri"?r:void 0,children:u(Pe,{text:i==="uri"?t(r):i==="bnode"?`_:${r}`:f})})}function Zh(n){let{added:e=[],removed:t=[],show:i}=n,r=(s,o)=>l=>u(
"li",{class:s,children:[u("span",{class:"sign",role:"img","aria-label":s,children:o}),i(l)]});return u("ul",{class:"quads",children:[t.map(r("removed","\u2212")),e.map(r("added","+"))]})}function Lr({
deleted:n,inserted:e}){return u(Zh,{added:e,removed:n,show:i=>u("span",{children:[[i.subj,i.pred,i.obj].map(r=>u(E,{children:[r?u(lt,{term:r}):u("code",{title:"The rule hides it",children:"[]"})," "]})),
i.graph&&u(E,{children:["in ",u(lt,{term:i.graph})]})]})})}function ec({added:n,removed:e}){return u(Zh,{added:n,removed:e,show:i=>u(Oe,{bindings:i})})}function tc(){return u(E,{children:[u(X,{title:"Cluster"}),u(U,{loaded:q(()=>j("cluster"),[],le),children:n=>u(E,{children:[u(eg,{partitions:n.partitions}),u(tg,{cluster:n}),u(ng,{cluster:n}),u(ig,{partitions:n.
partitions})]})})]})}function eg({partitions:n}){let e=n.filter(({worker:t})=>!t).length;return e?u(z,{tone:"warn",children:["No worker answers for ",W(e,"partition"),". Events wait in JetStream until\
 one takes over."]}):null}function tg({cluster:n}){return u(ne,{title:"Front ends",children:u(re,{rows:n.frontEnds,id:({id:e})=>e,columns:{"Front end":({id:e,isMain:t})=>u(E,{children:[e," ",t&&u(he,{
tone:"plain",children:"Main"})," ",e===n.frontEnd&&u(he,{tone:"plain",children:"This one"})]}),Address:({url:e})=>e,"Relayed until":({relayedUntil:e})=>e&&u(fe,{time:e}),"#Events kept":({unrelayed:e})=>Q(
e)}})})}function ng({cluster:{name:n,workers:e,partitions:t}}){let i=r=>t.filter(s=>s.worker===r).map(s=>s.number);return u(ne,{title:"Workers",children:e.length?u(re,{rows:e,id:r=>r,columns:{Worker:r=>r,
Partitions:r=>i(r).join(", ")||"None"}}):u(Y,{children:["Nothing fires without a worker. Start one with"," ",u("code",{children:["triplewire worker --nats URL --cluster ",n]}),"."]})})}function ig({partitions:n}){
return u(ne,{title:"Partitions",children:u(re,{rows:n,id:e=>e.number,columns:{Partition:e=>e.number,Worker:({worker:e})=>e??u(he,{tone:"bad",children:"None"}),"#Messages behind":({behind:e})=>e===null?
"\u2013":Q(e),"#Stream in kB":({bytes:e})=>e===null?"\u2013":Q(e/1e3)}})})}var ic=document.body.appendChild(document.createElement("div"));Object.assign(ic,{className:"toast",role:"status"});var nc;function Ir(n,e=!1){clearTimeout(nc);let t=u("div",{class:`notice ${e?"bad":"\
good"}`,children:[Se(n??"")," ",e&&u("button",{onClick:()=>Ir(void 0),children:"Close"})]});Ln(n?t:null,ic),n&&!e&&(nc=window.setTimeout(()=>Ir(void 0),6e3))}function ki(n){return n.detail>1}function Ie(n,e,t){
let i=document.body.appendChild(document.createElement("dialog"));return i.ariaLabel=e,Ln(u("form",{method:"dialog",onClick:s=>ki(s)&&s.preventDefault(),children:[u("p",{children:n}),t,u("div",{class:"\
tools",children:[u("button",{autofocus:!0,children:"Cancel"}),u("button",{class:"primary",value:"yes",children:e})]})]}),i),i.showModal(),new Promise(s=>{i.onclose=()=>{i.remove(),s(i.returnValue==="y\
es")}})}function rc(){document.querySelectorAll("dialog").forEach(n=>n.close())}function sc(n){let[e,t]=H(!1);return[e,r=>{e||(t(!0),r().then(Ir,s=>n(kt(s))).finally(()=>t(!1)))}]}function oe({label:n,
run:e,confirm:t,of:i}){let[r,s]=sc(l=>Ir(l,!0)),o=async()=>!t||await Ie(t,n)?e():void 0;return u("button",{type:"button","aria-busy":r,"aria-label":i&&`${n} ${i}`,onClick:l=>ki(l)||s(o),children:n})}function We({
verb:n,submit:e,tools:t,cancel:i,helpFor:r,children:s}){let o=me(null);we(()=>{i&&o.current?.querySelector("input")?.focus()},[]);let[l,a]=H(),[h,c]=sc(a);return u("form",{ref:o,class:"stack",onSubmit:f=>{
f.preventDefault(),c(()=>(a(void 0),e(f.submitter)))},onKeyDownCapture:f=>{f.key!=="Enter"||!(f.ctrlKey||f.metaKey)||(f.preventDefault(),f.stopPropagation(),f.currentTarget.requestSubmit())},children:[
s,u("div",{class:"tools",children:[u("button",{class:"primary","aria-busy":h,onClick:f=>ki(f)&&f.preventDefault(),children:n}),t,i&&u("button",{type:"button",onClick:i,children:"Cancel"})]}),l&&u(z,{tone:"\
bad",children:[u("pre",{children:l}),r?.(l)]})]})}function Ee({label:n,value:e,set:t,hint:i,required:r,autocomplete:s}){return u("label",{class:"field",children:[n,u("input",{...{value:e,required:r,autocomplete:s,
placeholder:i,spellcheck:!1},...s?.endsWith("password")?{type:"password"}:{type:"text"},onInput:l=>t(l.currentTarget.value)})]})}var rg=["about","rule","action","from","to"];function Si(n){return Object.fromEntries(rg.flatMap(e=>n.get(e)?[[e,n.get(e)]]:[]))}function St(n){return Object.values(n).some(Boolean)}function Yt(n=()=>!0){
return(q(()=>j("rules"),[]).data?.items??[]).filter(n).map(({name:t})=>t)}function sg(n,e){let t=e&&/^\d+-\d\d-\d\d$/.test(n)?`${n}T23:59:59`:n,i=new Date(/T[\d:.]+$/.test(t)?`${t}Z`:t);return isNaN(i.
getTime())?"":i.toLocaleString("sv").replace(" ","T")}function oc(n,e){return n&&new Date(Date.parse(n)+e).toISOString()}function Xt({filter:n,rules:e,actions:t}){let{prefixes:i}=ce(),r=JSON.stringify(
n),[s,o]=H({key:r,typed:{}});s.key!==r&&o({key:r,typed:{}});let l=s.key===r?s.typed:{},a=p=>o({key:r,typed:{...l,...p}}),h=p=>{location.hash=ge(location.hash.replace(/\?.*/,""),p)},c=(p={})=>{let{about:m,
from:g,to:v}=l;h({...n,...m!==void 0&&{about:Jh(m.trim(),i)},...g!==void 0&&{from:oc(g,0)},...v!==void 0&&{to:oc(v,999)},...p})},f=(p,m)=>u("label",{class:"field",children:[m,u("input",{type:"datetime\
-local",step:1,max:"9999-12-31T23:59:59",value:l[p]??sg(n[p]??"",p==="to"),onInput:g=>a({[p]:g.currentTarget.value})})]}),d=(p,m,g)=>u("label",{class:"field",children:[m,u("select",{value:n[p]??"",onChange:v=>c(
{[p]:v.currentTarget.value}),children:[...new Set(["",...g,n[p]??""])].map(v=>u("option",{value:v,children:p==="action"?Kt(v)||"Any":v||"Any"},v))})]});return u("form",{role:"search",class:"filter",onSubmit:p=>{
p.preventDefault(),c()},children:[u(Ee,{label:e?"About":"Resource",hint:e?"An IRI, a prefixed name or a value":"An IRI or a prefixed name",value:l.about??n.about??"",set:p=>a({about:p})}),e&&d("rule",
"Rule",e),t&&d("action","Action",t),e&&f("from","From"),e&&f("to","To"),u("div",{class:"tools",children:[u("button",{class:"primary",children:"Find"}),St(n)&&u("button",{type:"button",onClick:()=>h({}),
children:"Clear"})]})]})}function _o({page:n,pages:e,hasNext:t,turnTo:i}){return u("div",{class:"tools pager",children:[u("button",{"aria-disabled":n===0,onClick:()=>n>0&&i(n-1),children:"Previous"}),u("span",{class:"muted",children:[
"Page ",Q(n+1)," ",e&&`of ${Q(e)}`]}),u("button",{"aria-disabled":!t,onClick:()=>t&&i(n+1),children:"Next"})]})}async function og(n,e){let t=await j(n,e);for(;!t.items.length&&t.next;)t=await j(n,{...e,
after:t.next});return t}function Et(n,e,t,i="after"){let[r,s]=Qh(i),o=r?r.split("_"):[],l=o.at(-1),h=q(()=>og(n,{limit:25,...e,after:l}),[n,e,l],t),c=h.data?.next,f=p=>s([...o,c].slice(0,p).join("_")),
d=(c??l)&&u(_o,{page:o.length,hasNext:!!c,turnTo:f});return{loaded:h,emptied:l&&"This page has emptied. Go to the one before.",pager:d}}function Br({label:n,tabs:e}){return u("nav",{class:"tabs","aria-label":n,children:e.map(({title:t,href:i,isCurrent:r})=>u("a",{href:i,"aria-current":r,children:t}))})}function lc(){return u(U,{loaded:q(()=>j("refusals"),[],2*le),children:({items:n})=>n.length?u(re,{rows:n,id:({time:e},t)=>`${e} ${n.findLastIndex(i=>i.time===e)-t}`,columns:{Time:({time:e})=>u(fe,{time:e}),
By:({user:e,origin:t})=>u(Pr,{user:e,origin:t}),Rule:({rules:e})=>e.map(t=>u("p",{children:u(Le,{name:t})})),Why:e=>u(lg,{refusal:e})}}):u(Y,{children:["No write has been refused. A rule with ",u("cod\
e",{children:"ev:refuse"})," does that, for example when a write would break a shape. The latest are then listed here."]})})}function lg({refusal:{message:n,violations:e,violationCount:t}}){let i=t-e.
length;return u(E,{children:[u("p",{class:"lines",children:u(Pe,{text:n,most:400})}),t>0&&u("details",{children:[u("summary",{children:["Its report has ",W(t,"result")]}),e.map(r=>u("p",{class:"violat\
ion",children:u(Oe,{bindings:r})})),i>0&&u("p",{class:"muted",children:["and ",W(i,"other result")]})]})]})}var ag=[{item:"",title:"All",right:"read"},{item:"outside",title:"Outside writes",right:"read"},{item:"refused",title:"Refused writes",right:"rules"}];function ac({item:n,about:e}){let{rights:t}=ce(),
i=ag.filter(({right:o})=>t.includes(o)),r=(i.find(o=>o.item===n)??i[0])?.item,s=i.map(o=>({title:o.title,href:ge(`#/commits/${o.item}`,{about:e}),isCurrent:o.item===r}));return u(E,{children:[u(X,{title:"\
Commits"}),u(Br,{label:"Kind of write",tabs:s}),r==="outside"&&t.includes("rules")&&u(hg,{}),r==="refused"?u(lc,{}):u(cg,{about:e,isOutside:r==="outside"})]})}function hg(){let{data:n,reload:e}=q(()=>j(
"status"),[],2*le);if(!n)return;let{upstream:t,reconciled:i}=n.store;return t?u("div",{class:"heading",children:[u("p",{class:"muted",children:["Scans of ",t," find what others have changed in the qua\
ds that rules read."," ",i?u(E,{children:["The last one ended at ",u(fe,{time:i}),"."]}):"None has ended since this server started."]}),u(oe,{label:"Scan now",run:async()=>{let{inserted:s,deleted:o}=await te(
"POST","reconcile").finally(e);return`The scan found ${W(s,"quad")} inserted and ${Q(o)} deleted.`}})]}):u("p",{class:"muted",children:"The embedded store has no other writers."})}function cg({about:n,
isOutside:e}){let t={about:n,order:"newest",origin:e?"outside":void 0},{loaded:i,emptied:r,pager:s}=Et("commits",t,le),o=e?"outside write":"commit",l=n?`No kept ${o} has changed this resource.`:`No ${o}\
 is kept.`;return u(E,{children:[u(Xt,{filter:{about:n}}),u(U,{loaded:i,children:({items:a,next:h,completeAfter:c})=>u(E,{children:[a.length?u(ug,{commits:a,reload:i.reload}):u(Y,{children:r??l}),c>0&&
!h&&u(z,{tone:"plain",children:["Commits up to ",Q(c)," may be missing, since their changes are no longer kept or were never known."]})]})}),s]})}function ug({commits:n,reload:e}){let t=ce().rights.includes(
"write"),i=async r=>{let s=await te("POST",K`commits/${r}/revert`).finally(e);return s.commit?`Commit ${s.commit} has reverted commit ${r}.`:"That changed nothing."};return u(re,{rows:n,id:r=>r.commit,
columns:{"#Commit":({commit:r})=>r,Time:({time:r})=>u(fe,{time:r}),By:({user:r,origin:s})=>u(Pr,{user:r,origin:s}),Quads:({size:r,inserted:s,deleted:o})=>{let l=r-s.length-o.length;return u(E,{children:[
u(Lr,{inserted:s,deleted:o}),l>0&&u("p",{class:"muted",children:["and ",W(l,"other quad")]})]})},_Tools:({commit:r,size:s})=>t&&u(oe,{label:"Revert",of:`commit ${r}`,confirm:`Revert the whole of commi\
t ${r}, which changed ${W(s,"quad")}? That is a new write, and fires rules.`,run:()=>i(r)})}})}async function Fr(n){let{method:e,target:t,query:i,verb:r,question:s,report:o}=n,l=h=>te(e,ge(t,{...i,...h})),a=await l({"dry-run":"true"});if(!a.count)return`There is none to ${r.toLowerCase()}.`;if(await Ie(
s(a.count),`${r} all`))return o((await l({"as-of":a.asOf})).count,a.count)}var Ei={item:"",title:"Pending",query:{state:"pending"},nouns:["pending delivery","pending deliveries"],none:"Nothing waits. A delivery stays here until its action has run."},hc=[Ei,{item:"dead",title:"\
Dead letters",query:{state:"dead"},nouns:["dead letter","dead letters"],none:"There are no dead letters. A delivery comes here when its receiver refuses it for good, or its retries run out. So does a \
late event."},{item:"late",title:"Late events",query:{state:"dead","set-aside":"true"},nouns:["event","events"],none:"No event has been set aside. A rule with ev:timeFrom does that with one whose time\
 is too late, too early or missing, and an MQTT source with a message that it cannot read."}];function uc({item:n,filter:e}){let t=hc.find(f=>f.item===n)??Ei,i={...e,...t.query},{loaded:r,emptied:s,pager:o}=Et(
"deliveries",i,le),l=q(()=>j("status"),[],le),a=()=>[r,l].forEach(f=>f.reload()),h=hc.map(f=>{let p=!St(e)&&!f.query["set-aside"]?l.data?.[f.query.state]:void 0;return{title:p===void 0?f.title:`${f.title}\
 (${Q(p)})`,href:ge(`#/deliveries/${f.item}`,e),isCurrent:f===t}}),c=St(e)?`No ${t.nouns[0]} passes this filter.`:t.none;return u(E,{children:[u(X,{title:"Deliveries",children:!!r.data?.items.length&&
u("div",{class:"tools",children:[u(cc,{verb:"Retry",list:t,filter:e,reload:a}),u(cc,{verb:"Discard",list:t,filter:e,reload:a})]})}),u(Br,{label:"State",tabs:h}),u(Xt,{filter:e,rules:Yt(),actions:l.data?.
busyActions??[]}),u(U,{loaded:r,children:({items:f})=>f.length?u(fg,{items:f,isDead:t!==Ei,reload:a}):u(Y,{children:s??c})}),o]})}function cc({verb:n,list:e,filter:t,reload:i}){let r=`deliveries/${e.query.
state}${n==="Retry"?"/retry":""}`,s=n==="Retry"?"POST":"DELETE",o=c=>{let f=W(c,...e.nouns)+(St(t)?" of this filter":"");return n==="Retry"?`Try ${f} ${e===Ei?"now? Delayed ones keep waiting.":"again?"}`:
`Discard ${f} for good?${e===Ei?" An attempt that is under way may still arrive.":""}`},l=(c,f)=>{if(n==="Discard")return`${W(c,...e.nouns)} discarded.`;let d=c<f?" The others cannot be retried, or we\
re gone by then.":"";return`${W(c,...e.nouns)} queued again.${d}`},a={...t,...e.query},h=()=>Fr({method:s,target:r,query:a,verb:n,question:o,report:l}).finally(i);return u(oe,{label:`${n} all`,run:h})}
function fg(n){let{items:e,isDead:t,reload:i}=n;return u(re,{rows:e,id:r=>r.id,columns:{Firing:({action:r,firing:s,event:{data:o,time:l}})=>u(E,{children:[u("p",{children:[r?u("a",{class:"name",href:K`#/firings/${s}`,
children:o.rule}):o.rule," ",u(fe,{time:l})]}),u(Oe,{bindings:o.bindings})]}),Action:({action:r,setAsideBy:s})=>r?u("span",{class:"name",children:Kt(r)}):s?u(E,{children:["Set aside by ",u(Le,{name:s})]}):
"None: the rule's query failed","#Attempts":({attempts:r})=>Q(r),Outcome:({error:r,nextAttempt:s,holdsLater:o,waitsBehind:l})=>u(E,{children:[r&&u("p",{class:"alarm",children:u(Pe,{text:r})}),o&&u("p",
{children:"Later deliveries of its key wait until you retry or discard it."}),l!==null&&u("p",{children:["Waits behind a ",u("a",{href:"#/deliveries/dead",children:"dead letter"})," of its key, until \
you retry or discard that."]}),!r&&!s&&l===null&&u("p",{class:"muted",children:"Under way, or behind others of its key"}),s&&u("p",{children:["Next at ",u(fe,{time:s})]})]}),_Tools:({id:r,action:s,setAsideBy:o,
delayed:l})=>u(Oo,{id:r,isDead:t,isDelayed:l,isLost:!s&&!o,reload:i})}})}function Oo({id:n,isDead:e,isDelayed:t,isLost:i,reload:r}){let s=(l,a,h)=>async()=>(await te(l,a).finally(r),`Delivery ${n} ${h}\
.`),o=`delivery ${n}`;return u("div",{class:"tools",children:[!i&&u(oe,{label:t?"Send now":"Retry",confirm:t?"This delivery waits for the end of its ev:delay. Send it now?":void 0,of:o,run:s("POST",K`deliveries/${n}/retry`,
"is due now")}),u(oe,{label:"Discard",of:o,confirm:e?"Discard this dead letter? It will not be tried again.":"Discard this delivery? No further attempt will start, but one that is under way may still \
arrive.",run:s("DELETE",K`deliveries/${n}`,"was discarded")})]})}var fc=10;function dc(){let n=q(()=>j("documents"),[]),e=Yt(),[t,i]=H(!1);return u(E,{children:[u(X,{title:"Edit rules",children:u("a",{class:"button primary",href:"#/edit/blank",children:"Start with \
a plain rule"})}),u(dg,{}),u(ne,{title:"Your rules",children:u(U,{loaded:n,children:({items:r})=>r.length?u(E,{children:[u(re,{rows:t?r:r.slice(0,fc),id:s=>s.graph,columns:{Document:({graph:s,name:o,isFile:l})=>u(
"a",{href:ge("#/edit/saved",{graph:s}),children:l?o:s}),"Kept in":({isFile:s})=>s?"A file, read-only here":"The server"}}),!t&&r.length>fc&&u("p",{class:"tools pager",children:u("button",{onClick:()=>i(
!0),children:["Show all ",W(r.length,"document")]})})]}):u(Y,{children:"There are none yet. Pick an example below, try it, and save it."})})}),u(ne,{title:"Start from an example",children:u("div",{class:"\
cards",children:F.map(({id:r,title:s,about:o,rules:l})=>{let a=l.findLast(h=>e.includes(h));return u("a",{class:"tile",href:a?K`#/rules/${a}`:K`#/edit/${r}`,children:[u("b",{children:[s," ",a&&u(he,{tone:"\
good",children:[a," is loaded"]})]}),u("span",{class:"muted",children:o})]})})})})]})}function dg(){let n=Cr();return n.length?u(ne,{title:"Not saved",children:u(re,{rows:n,id:({href:e})=>e,columns:{Draft:({
href:e,graph:t})=>u("a",{href:e,children:t||"Without a name"})}})}):null}var Mo=[],vc=[];(()=>{let n="lc,34,7n,7,7b,19,,,,2,,2,,,20,b,1c,l,g,,2t,7,2,6,2,2,,4,z,,u,r,2j,b,1m,9,9,,o,4,,9,,3,,5,17,3,1n,9,16,o,,x,1i,3,,i,,7,a,2,t,3,1k,,,7,2,2,2,3,9,,a,2,q,,2,3,1k,,,5,4,2,2,3,3\
,,u,2,3,,b,3,1k,,,8,,3,,3,k,2,m,6,,3,1k,,,7,2,2,2,3,7,3,a,2,u,,1n,5,3,3,,4,9,,14,5,1j,,,7,,3,,4,7,2,b,2,t,3,1k,,,7,,3,,4,7,2,b,2,f,,c,4,1j,2,,7,,3,,4,9,,a,2,t,3,1y,,4,6,,,,8,i,2,1p,,,8,c,8,2q,,,a,b,7,\
21,2,r,,,,,,4,2,1d,k,,2,5,b,,10,9,,2u,b,,6,n,4,4,3,g,4,d,,,3,6,,f,,jj,3,qa,4,s,3,t,2,u,2,1s,w,9,,19,3,,,39,2,y,,3a,c,4,c,63,5,1l,a,,,,,2,o,2,,1c,1a,2,c,k,5,1b,h,12,9,c,3,u,d,1k,e,1c,k,48,3,,l,4,,6,,2,\
3,5i,1s,ek,,5f,x,2da,3,3x,,2o,w,fe,6,2x,2,n9w,4,,a,w,2,28,2,7k,,3,,4,,n,5,4,,2b,2,1e,i,q,i,d,,12,8,p,d,18,4,1b,e,10,,1v,e,c,,8,2,1a,,1f,,,3,2,2,5,2,,,15,5,5,2,6k,8,,2,fn4,,kh,g,g,g,a6,2,gt,,6a,,45,5,1\
ae,3,,2,5,4,14,3,4,,4l,2,fx,4,1t,5,8t,2,25,6,1y,b,1d,4,3e,3,1h,f,15,,2,2,a,4,19,b,7,,1p,3,10,e,g,2,18,,c,3,1c,e,8,4,,2,2k,c,6,,2,,4d,c,l,4,1j,2,,7,2,2,2,3,9,,a,2,2,7,3,5,1v,9,,,2,,,4,,5,,,e,2,2a,i,n,,\
29,k,6j,7,2,9,r,2,2a,h,2y,d,2t,3,2,a,74,f,6t,6,,2,2,4,,,,2,3x,7,2,7,3,,s,a,14,7,,4,8,,9,b,1a,g,5i,8,5j,8,,8,2a,m,,e,3e,6,3,,,2,,7,,,1u,5,,2,,5,9n,4,9,2,,,1c,7,3,5,n,,44l,,6,f,8ug,i,1xc,5,1n,7,t4,,,1j,\
7,4,29,,b,2,f57,2,3mp,1a,2,n,f2,5,3,6,8,8,2,7,u,4,44,3,1iz,1j,4,1e,8,,e,,m,5,,f,11s,7,,h,2,7,,2,,5,2s,,4g,7,af,,1p,4,e4,4,72,2,6r,,2,,7,2,5,,d6,7,31,7,240,5".split(",").map(e=>e?parseInt(e,36):1);for(let e=0,
t=0;e<n.length;e++)(e%2?vc:Mo).push(t=t+n[e])})();function pg(n){if(n<768)return!1;for(let e=0,t=Mo.length;;){let i=e+t>>1;if(n<Mo[i])t=i;else if(n>=vc[i])e=i+1;else return!0;if(e==t)return!1}}function pc(n){
return n>=127462&&n<=127487}var mc=8205;function wc(n,e,t=!0,i=!0){return(t?yc:mg)(n,e,i)}function yc(n,e,t){if(e==n.length)return e;e&&bc(n.charCodeAt(e))&&xc(n.charCodeAt(e-1))&&e--;let i=Ro(n,e);for(e+=gc(i);e<n.length;){let r=Ro(
n,e);if(i==mc||r==mc||t&&pg(r))e+=gc(r),i=r;else if(pc(r)){let s=0,o=e-2;for(;o>=0&&pc(Ro(n,o));)s++,o-=2;if(s%2==0)break;e+=2}else break}return e}function mg(n,e,t){for(;e>1;){let i=yc(n,e-2,t);if(i<
e)return i;e--}return 0}function Ro(n,e){let t=n.charCodeAt(e);if(!xc(t)||e+1==n.length)return t;let i=n.charCodeAt(e+1);return bc(i)?(t-55296<<10)+(i-56320)+65536:t}function bc(n){return n>=56320&&n<
57344}function xc(n){return n>=55296&&n<56320}function gc(n){return n<65536?1:2}var Z=class n{lineAt(e){if(e<0||e>this.length)throw new RangeError(`Invalid position ${e} in document of length ${this.length}`);return this.lineInner(e,!1,1,0)}line(e){if(e<1||e>this.lines)throw new RangeError(
`Invalid line number ${e} in ${this.lines}-line document`);return this.lineInner(e,!0,1,0)}replace(e,t,i){[e,t]=Wn(this,e,t);let r=[];return this.decompose(0,e,r,2),i.length&&i.decompose(0,i.length,r,
3),this.decompose(t,this.length,r,1),Fn.from(r,this.length-(t-e)+i.length)}append(e){return this.replace(this.length,this.length,e)}slice(e,t=this.length){[e,t]=Wn(this,e,t);let i=[];return this.decompose(
e,t,i,0),Fn.from(i,t-e)}eq(e){if(e==this)return!0;if(e.length!=this.length||e.lines!=this.lines)return!1;let t=this.scanIdentical(e,1),i=this.length-this.scanIdentical(e,-1),r=new vn(this),s=new vn(e);
for(let o=t,l=t;;){if(r.next(o),s.next(o),o=0,r.lineBreak!=s.lineBreak||r.done!=s.done||r.value!=s.value)return!1;if(l+=r.value.length,r.done||l>=i)return!0}}iter(e=1){return new vn(this,e)}iterRange(e,t=this.
length){return new jr(this,e,t)}iterLines(e,t){let i;if(e==null)i=this.iter();else{t==null&&(t=this.lines+1);let r=this.line(e).from;i=this.iterRange(r,Math.max(r,t==this.lines+1?this.length:t<=1?0:this.
line(t-1).to))}return new qr(i)}toString(){return this.sliceString(0)}toJSON(){let e=[];return this.flatten(e),e}constructor(){}static of(e){if(e.length==0)throw new RangeError("A document must have a\
t least one line");return e.length==1&&!e[0]?n.empty:e.length<=32?new Ge(e):Fn.from(Ge.split(e,[]))}},Ge=class n extends Z{constructor(e,t=gg(e)){super(),this.text=e,this.length=t}get lines(){return this.
text.length}get children(){return null}lineInner(e,t,i,r){for(let s=0;;s++){let o=this.text[s],l=r+o.length;if((t?i:l)>=e)return new Do(r,l,i,o);r=l+1,i++}}decompose(e,t,i,r){let s=e<=0&&t>=this.length?
this:new n(kc(this.text,e,t),Math.min(t,this.length)-Math.max(0,e));if(r&1){let o=i.pop(),l=$r(s.text,o.text.slice(),0,s.length);if(l.length<=32)i.push(new n(l,o.length+s.length));else{let a=l.length>>
1;i.push(new n(l.slice(0,a)),new n(l.slice(a)))}}else i.push(s)}replace(e,t,i){if(!(i instanceof n))return super.replace(e,t,i);[e,t]=Wn(this,e,t);let r=$r(this.text,$r(i.text,kc(this.text,0,e)),t),s=this.
length+i.length-(t-e);return r.length<=32?new n(r,s):Fn.from(n.split(r,[]),s)}sliceString(e,t=this.length,i=`
`){[e,t]=Wn(this,e,t);let r="";for(let s=0,o=0;s<=t&&o<this.text.length;o++){let l=this.text[o],a=s+l.length;s>e&&o&&(r+=i),e<a&&t>s&&(r+=l.slice(Math.max(0,e-s),t-s)),s=a+1}return r}flatten(e){for(let t of this.
text)e.push(t)}scanIdentical(){return 0}static split(e,t){let i=[],r=-1;for(let s of e)i.push(s),r+=s.length+1,i.length==32&&(t.push(new n(i,r)),i=[],r=-1);return r>-1&&t.push(new n(i,r)),t}},Fn=class n extends Z{constructor(e,t){
super(),this.children=e,this.length=t,this.lines=0;for(let i of e)this.lines+=i.lines}lineInner(e,t,i,r){for(let s=0;;s++){let o=this.children[s],l=r+o.length,a=i+o.lines-1;if((t?a:l)>=e)return o.lineInner(
e,t,i,r);r=l+1,i=a+1}}decompose(e,t,i,r){for(let s=0,o=0;o<=t&&s<this.children.length;s++){let l=this.children[s],a=o+l.length;if(e<=a&&t>=o){let h=r&((o<=e?1:0)|(a>=t?2:0));o>=e&&a<=t&&!h?i.push(l):l.
decompose(e-o,t-o,i,h)}o=a+1}}replace(e,t,i){if([e,t]=Wn(this,e,t),i.lines<this.lines)for(let r=0,s=0;r<this.children.length;r++){let o=this.children[r],l=s+o.length;if(e>=s&&t<=l){let a=o.replace(e-s,
t-s,i),h=this.lines-o.lines+a.lines;if(a.lines<h>>4&&a.lines>h>>6){let c=this.children.slice();return c[r]=a,new n(c,this.length-(t-e)+i.length)}return super.replace(s,l,a)}s=l+1}return super.replace(
e,t,i)}sliceString(e,t=this.length,i=`
`){[e,t]=Wn(this,e,t);let r="";for(let s=0,o=0;s<this.children.length&&o<=t;s++){let l=this.children[s],a=o+l.length;o>e&&s&&(r+=i),e<a&&t>o&&(r+=l.sliceString(e-o,t-o,i)),o=a+1}return r}flatten(e){for(let t of this.
children)t.flatten(e)}scanIdentical(e,t){if(!(e instanceof n))return 0;let i=0,[r,s,o,l]=t>0?[0,0,this.children.length,e.children.length]:[this.children.length-1,e.children.length-1,-1,-1];for(;;r+=t,
s+=t){if(r==o||s==l)return i;let a=this.children[r],h=e.children[s];if(a!=h)return i+a.scanIdentical(h,t);i+=a.length+1}}static from(e,t=e.reduce((i,r)=>i+r.length+1,-1)){let i=0;for(let p of e)i+=p.lines;
if(i<32){let p=[];for(let m of e)m.flatten(p);return new Ge(p,t)}let r=Math.max(32,i>>5),s=r<<1,o=r>>1,l=[],a=0,h=-1,c=[];function f(p){let m;if(p.lines>s&&p instanceof n)for(let g of p.children)f(g);else
p.lines>o&&(a>o||!a)?(d(),l.push(p)):p instanceof Ge&&a&&(m=c[c.length-1])instanceof Ge&&p.lines+m.lines<=32?(a+=p.lines,h+=p.length+1,c[c.length-1]=new Ge(m.text.concat(p.text),m.length+1+p.length)):
(a+p.lines>r&&d(),a+=p.lines,h+=p.length+1,c.push(p))}function d(){a!=0&&(l.push(c.length==1?c[0]:n.from(c,h)),h=-1,a=c.length=0)}for(let p of e)f(p);return d(),l.length==1?l[0]:new n(l,t)}};Z.empty=new Ge(
[""],0);function gg(n){let e=-1;for(let t of n)e+=t.length+1;return e}function $r(n,e,t=0,i=1e9){for(let r=0,s=0,o=!0;s<n.length&&r<=i;s++){let l=n[s],a=r+l.length;a>=t&&(a>i&&(l=l.slice(0,i-r)),r<t&&
(l=l.slice(t-r)),o?(e[e.length-1]+=l,o=!1):e.push(l)),r=a+1}return e}function kc(n,e,t){return $r(n,[""],e,t)}var vn=class{constructor(e,t=1){this.dir=t,this.done=!1,this.lineBreak=!1,this.value="",this.
nodes=[e],this.offsets=[t>0?1:(e instanceof Ge?e.text.length:e.children.length)<<1]}nextInner(e,t){for(this.done=this.lineBreak=!1;;){let i=this.nodes.length-1,r=this.nodes[i],s=this.offsets[i],o=s>>1,
l=r instanceof Ge?r.text.length:r.children.length;if(o==(t>0?l:0)){if(i==0)return this.done=!0,this.value="",this;t>0&&this.offsets[i-1]++,this.nodes.pop(),this.offsets.pop()}else if((s&1)==(t>0?0:1)){
if(this.offsets[i]+=t,e==0)return this.lineBreak=!0,this.value=`
`,this;e--}else if(r instanceof Ge){let a=r.text[o+(t<0?-1:0)];if(this.offsets[i]+=t,a.length>Math.max(0,e))return this.value=e==0?a:t>0?a.slice(e):a.slice(0,a.length-e),this;e-=a.length}else{let a=r.
children[o+(t<0?-1:0)];e>a.length?(e-=a.length,this.offsets[i]+=t):(t<0&&this.offsets[i]--,this.nodes.push(a),this.offsets.push(t>0?1:(a instanceof Ge?a.text.length:a.children.length)<<1))}}}next(e=0){
return e<0&&(this.nextInner(-e,-this.dir),e=this.value.length),this.nextInner(e,this.dir)}},jr=class{constructor(e,t,i){this.value="",this.done=!1,this.cursor=new vn(e,t>i?-1:1),this.pos=t>i?e.length:
0,this.from=Math.min(t,i),this.to=Math.max(t,i)}nextInner(e,t){if(t<0?this.pos<=this.from:this.pos>=this.to)return this.value="",this.done=!0,this;e+=Math.max(0,t<0?this.pos-this.to:this.from-this.pos);
let i=t<0?this.pos-this.from:this.to-this.pos;e>i&&(e=i),i-=e;let{value:r}=this.cursor.next(e);return this.pos+=(r.length+e)*t,this.value=r.length<=i?r:t<0?r.slice(r.length-i):r.slice(0,i),this.done=!this.
value,this}next(e=0){return e<0?e=Math.max(e,this.from-this.pos):e>0&&(e=Math.min(e,this.to-this.pos)),this.nextInner(e,this.cursor.dir)}get lineBreak(){return this.cursor.lineBreak&&this.value!=""}},
qr=class{constructor(e){this.inner=e,this.afterBreak=!0,this.value="",this.done=!1}next(e=0){let{done:t,lineBreak:i,value:r}=this.inner.next(e);return t&&this.afterBreak?(this.value="",this.afterBreak=
!1):t?(this.done=!0,this.value=""):i?this.afterBreak?this.value="":(this.afterBreak=!0,this.next()):(this.value=r,this.afterBreak=!1),this}get lineBreak(){return!1}};typeof Symbol<"u"&&(Z.prototype[Symbol.
iterator]=function(){return this.iter()},vn.prototype[Symbol.iterator]=jr.prototype[Symbol.iterator]=qr.prototype[Symbol.iterator]=function(){return this});var Do=class{constructor(e,t,i,r){this.from=
e,this.to=t,this.number=i,this.text=r}get length(){return this.to-this.from}};function Wn(n,e,t){return e=Math.max(0,Math.min(n.length,e)),[e,Math.max(e,Math.min(n.length,t))]}function Ce(n,e,t=!0,i=!0){
return wc(n,e,t,i)}function vg(n){return n>=56320&&n<57344}function wg(n){return n>=55296&&n<56320}function Cc(n,e){let t=n.charCodeAt(e);if(!wg(t)||e+1==n.length)return t;let i=n.charCodeAt(e+1);return vg(
i)?(t-55296<<10)+(i-56320)+65536:t}function _c(n){return n<65536?1:2}var Po=/\r\n?|\n/,Be=(function(n){return n[n.Simple=0]="Simple",n[n.TrackDel=1]="TrackDel",n[n.TrackBefore=2]="TrackBefore",n[n.TrackAfter=3]="TrackAfter",n})(Be||(Be=
{})),Bt=class n{constructor(e){this.sections=e}get length(){let e=0;for(let t=0;t<this.sections.length;t+=2)e+=this.sections[t];return e}get newLength(){let e=0;for(let t=0;t<this.sections.length;t+=2){
let i=this.sections[t+1];e+=i<0?this.sections[t]:i}return e}get empty(){return this.sections.length==0||this.sections.length==2&&this.sections[1]<0}iterGaps(e){for(let t=0,i=0,r=0;t<this.sections.length;){
let s=this.sections[t++],o=this.sections[t++];o<0?(e(i,r,s),r+=s):r+=o,i+=s}}iterChangedRanges(e,t=!1){Lo(this,e,t)}get invertedDesc(){let e=[];for(let t=0;t<this.sections.length;){let i=this.sections[t++],
r=this.sections[t++];r<0?e.push(i,r):e.push(r,i)}return new n(e)}composeDesc(e){return this.empty?e:e.empty?this:Oc(this,e)}mapDesc(e,t=!1){return e.empty?this:Io(this,e,t)}mapPos(e,t=-1,i=Be.Simple){
let r=0,s=0;for(let o=0;o<this.sections.length;){let l=this.sections[o++],a=this.sections[o++],h=r+l;if(a<0){if(h>e)return s+(e-r);s+=l}else{if(i!=Be.Simple&&h>=e&&(i==Be.TrackDel&&r<e&&h>e||i==Be.TrackBefore&&
r<e||i==Be.TrackAfter&&h>e))return null;if(h>e||h==e&&t<0&&!l)return e==r||t<0?s:s+a;s+=a}r=h}if(e>r)throw new RangeError(`Position ${e} is out of range for changeset of length ${r}`);return s}touchesRange(e,t=e){
for(let i=0,r=0;i<this.sections.length&&r<=t;){let s=this.sections[i++],o=this.sections[i++],l=r+s;if(o>=0&&r<=t&&l>=e)return r<e&&l>t?"cover":!0;r=l}return!1}toString(){let e="";for(let t=0;t<this.sections.
length;){let i=this.sections[t++],r=this.sections[t++];e+=(e?" ":"")+i+(r>=0?":"+r:"")}return e}toJSON(){return this.sections}static fromJSON(e){if(!Array.isArray(e)||e.length%2||e.some(t=>typeof t!="\
number"))throw new RangeError("Invalid JSON representation of ChangeDesc");return new n(e)}static create(e){return new n(e)}},Fe=class n extends Bt{constructor(e,t){super(e),this.inserted=t}apply(e){if(this.
length!=e.length)throw new RangeError("Applying change set to a document with the wrong length");return Lo(this,(t,i,r,s,o)=>e=e.replace(r,r+(i-t),o),!1),e}mapDesc(e,t=!1){return Io(this,e,t,!0)}invert(e){
let t=this.sections.slice(),i=[];for(let r=0,s=0;r<t.length;r+=2){let o=t[r],l=t[r+1];if(l>=0){t[r]=l,t[r+1]=o;let a=r>>1;for(;i.length<a;)i.push(Z.empty);i.push(o?e.slice(s,s+o):Z.empty)}s+=o}return new n(
t,i)}compose(e){return this.empty?e:e.empty?this:Oc(this,e,!0)}map(e,t=!1){return e.empty?this:Io(this,e,t,!0)}iterChanges(e,t=!1){Lo(this,e,t)}get desc(){return Bt.create(this.sections)}filter(e){let t=[],
i=[],r=[],s=new wn(this);e:for(let o=0,l=0;;){let a=o==e.length?1e9:e[o++];for(;l<a||l==a&&s.len==0;){if(s.done)break e;let c=Math.min(s.len,a-l);Re(r,c,-1);let f=s.ins==-1?-1:s.off==0?s.ins:0;Re(t,c,
f),f>0&&Jt(i,t,s.text),s.forward(c),l+=c}let h=e[o++];for(;l<h;){if(s.done)break e;let c=Math.min(s.len,h-l);Re(t,c,-1),Re(r,c,s.ins==-1?-1:s.off==0?s.ins:0),s.forward(c),l+=c}}return{changes:new n(t,
i),filtered:Bt.create(r)}}toJSON(){let e=[];for(let t=0;t<this.sections.length;t+=2){let i=this.sections[t],r=this.sections[t+1];r<0?e.push(i):r==0?e.push([i]):e.push([i].concat(this.inserted[t>>1].toJSON()))}
return e}static of(e,t,i){let r=[],s=[],o=0,l=null;function a(c=!1){if(!c&&!r.length)return;o<t&&Re(r,t-o,-1);let f=new n(r,s);l=l?l.compose(f.map(l)):f,r=[],s=[],o=0}function h(c){if(Array.isArray(c))
for(let f of c)h(f);else if(c instanceof n){if(c.length!=t)throw new RangeError(`Mismatched change set length (got ${c.length}, expected ${t})`);a(),l=l?l.compose(c.map(l)):c}else{let{from:f,to:d=f,insert:p}=c;
if(f>d||f<0||d>t)throw new RangeError(`Invalid change range ${f} to ${d} (in doc of length ${t})`);let m=p?typeof p=="string"?Z.of(p.split(i||Po)):p:Z.empty,g=m.length;if(f==d&&g==0)return;f<o&&a(),f>
o&&Re(r,f-o,-1),Re(r,d-f,g),Jt(s,r,m),o=d}}return h(e),a(!l),l}static empty(e){return new n(e?[e,-1]:[],[])}static fromJSON(e){if(!Array.isArray(e))throw new RangeError("Invalid JSON representation of\
 ChangeSet");let t=[],i=[];for(let r=0;r<e.length;r++){let s=e[r];if(typeof s=="number")t.push(s,-1);else{if(!Array.isArray(s)||typeof s[0]!="number"||s.some((o,l)=>l&&typeof o!="string"))throw new RangeError(
"Invalid JSON representation of ChangeSet");if(s.length==1)t.push(s[0],0);else{for(;i.length<r;)i.push(Z.empty);i[r]=Z.of(s.slice(1)),t.push(s[0],i[r].length)}}}return new n(t,i)}static createSet(e,t){
return new n(e,t)}};function Re(n,e,t,i=!1){if(e==0&&t<=0)return;let r=n.length-2;r>=0&&t<=0&&t==n[r+1]?n[r]+=e:r>=0&&e==0&&n[r]==0?n[r+1]+=t:i?(n[r]+=e,n[r+1]+=t):n.push(e,t)}function Jt(n,e,t){if(t.
length==0)return;let i=e.length-2>>1;if(i<n.length)n[n.length-1]=n[n.length-1].append(t);else{for(;n.length<i;)n.push(Z.empty);n.push(t)}}function Lo(n,e,t){let i=n.inserted;for(let r=0,s=0,o=0;o<n.sections.
length;){let l=n.sections[o++],a=n.sections[o++];if(a<0)r+=l,s+=l;else{let h=r,c=s,f=Z.empty;for(;h+=l,c+=a,a&&i&&(f=f.append(i[o-2>>1])),!(t||o==n.sections.length||n.sections[o+1]<0);)l=n.sections[o++],
a=n.sections[o++];e(r,h,s,c,f),r=h,s=c}}}function Io(n,e,t,i=!1){let r=[],s=i?[]:null,o=new wn(n),l=new wn(e);for(let a=-1;;){if(o.done&&l.len||l.done&&o.len)throw new Error("Mismatched change set len\
gths");if(o.ins==-1&&l.ins==-1){let h=Math.min(o.len,l.len);Re(r,h,-1),o.forward(h),l.forward(h)}else if(l.ins>=0&&(o.ins<0||a==o.i||o.off==0&&(l.len<o.len||l.len==o.len&&!t))){let h=l.len;for(Re(r,l.
ins,-1);h;){let c=Math.min(o.len,h);o.ins>=0&&a<o.i&&o.len<=c&&(Re(r,0,o.ins),s&&Jt(s,r,o.text),a=o.i),o.forward(c),h-=c}l.next()}else if(o.ins>=0){let h=0,c=o.len;for(;c;)if(l.ins==-1){let f=Math.min(
c,l.len);h+=f,c-=f,l.forward(f)}else if(l.ins==0&&l.len<c)c-=l.len,l.next();else break;Re(r,h,a<o.i?o.ins:0),s&&a<o.i&&Jt(s,r,o.text),a=o.i,o.forward(o.len-c)}else{if(o.done&&l.done)return s?Fe.createSet(
r,s):Bt.create(r);throw new Error("Mismatched change set lengths")}}}function Oc(n,e,t=!1){let i=[],r=t?[]:null,s=new wn(n),o=new wn(e);for(let l=!1;;){if(s.done&&o.done)return r?Fe.createSet(i,r):Bt.
create(i);if(s.ins==0)Re(i,s.len,0,l),s.next();else if(o.len==0&&!o.done)Re(i,0,o.ins,l),r&&Jt(r,i,o.text),o.next();else{if(s.done||o.done)throw new Error("Mismatched change set lengths");{let a=Math.
min(s.len2,o.len),h=i.length;if(s.ins==-1){let c=o.ins==-1?-1:o.off?0:o.ins;Re(i,a,c,l),r&&c&&Jt(r,i,o.text)}else o.ins==-1?(Re(i,s.off?0:s.len,a,l),r&&Jt(r,i,s.textBit(a))):(Re(i,s.off?0:s.len,o.off?
0:o.ins,l),r&&!o.off&&Jt(r,i,o.text));l=(s.ins>a||o.ins>=0&&o.len>a)&&(l||i.length>h),s.forward2(a),o.forward(a)}}}}var wn=class{constructor(e){this.set=e,this.i=0,this.next()}next(){let{sections:e}=this.
set;this.i<e.length?(this.len=e[this.i++],this.ins=e[this.i++]):(this.len=0,this.ins=-2),this.off=0}get done(){return this.ins==-2}get len2(){return this.ins<0?this.len:this.ins}get text(){let{inserted:e}=this.
set,t=this.i-2>>1;return t>=e.length?Z.empty:e[t]}textBit(e){let{inserted:t}=this.set,i=this.i-2>>1;return i>=t.length&&!e?Z.empty:t[i].slice(this.off,e==null?void 0:this.off+e)}forward(e){e==this.len?
this.next():(this.len-=e,this.off+=e)}forward2(e){this.ins==-1?this.forward(e):e==this.ins?this.next():(this.ins-=e,this.off+=e)}},pn=class n{constructor(e,t,i,r){this.from=e,this.to=t,this.flags=i,this.
goalColumn=r}get anchor(){return this.flags&32?this.to:this.from}get head(){return this.flags&32?this.from:this.to}get empty(){return this.from==this.to}get assoc(){return this.flags&8?-1:this.flags&16?
1:0}get undirectional(){return(this.flags&64)>0}get bidiLevel(){let e=this.flags&7;return e==7?null:e}map(e,t=-1){let i,r;return this.empty?i=r=e.mapPos(this.from,t):(i=e.mapPos(this.from,1),r=e.mapPos(
this.to,-1)),i==this.from&&r==this.to?this:new n(i,r,this.flags,this.goalColumn)}extend(e,t=e,i=0){if(e<=this.anchor&&t>=this.anchor)return R.range(e,t,void 0,void 0,i);let r=Math.abs(e-this.anchor)>Math.
abs(t-this.anchor)?e:t;return R.range(this.anchor,r,void 0,void 0,i)}eq(e,t=!1){return this.anchor==e.anchor&&this.head==e.head&&this.goalColumn==e.goalColumn&&(!t||!this.empty||this.assoc==e.assoc)}toJSON(){
return{anchor:this.anchor,head:this.head}}static fromJSON(e){if(!e||typeof e.anchor!="number"||typeof e.head!="number")throw new RangeError("Invalid JSON representation for SelectionRange");return R.range(
e.anchor,e.head)}static create(e,t,i,r){return new n(e,t,i,r)}},R=class n{constructor(e,t){this.ranges=e,this.mainIndex=t}map(e,t=-1){return e.empty?this:n.create(this.ranges.map(i=>i.map(e,t)),this.mainIndex)}eq(e,t=!1){
if(this.ranges.length!=e.ranges.length||this.mainIndex!=e.mainIndex)return!1;for(let i=0;i<this.ranges.length;i++)if(!this.ranges[i].eq(e.ranges[i],t))return!1;return!0}get main(){return this.ranges[this.
mainIndex]}asSingle(){return this.ranges.length==1?this:new n([this.main],0)}addRange(e,t=!0){return n.create([e].concat(this.ranges),t?0:this.mainIndex+1)}replaceRange(e,t=this.mainIndex){let i=this.
ranges.slice();return i[t]=e,n.create(i,this.mainIndex)}toJSON(){return{ranges:this.ranges.map(e=>e.toJSON()),main:this.mainIndex}}static fromJSON(e){if(!e||!Array.isArray(e.ranges)||typeof e.main!="n\
umber"||e.main>=e.ranges.length)throw new RangeError("Invalid JSON representation for EditorSelection");return new n(e.ranges.map(t=>pn.fromJSON(t)),e.main)}static single(e,t=e){return new n([n.range(
e,t)],0)}static create(e,t=0){if(e.length==0)throw new RangeError("A selection needs at least one range");for(let i=0,r=0;r<e.length;r++){let s=e[r];if(s.empty?s.from<=i:s.from<i)return n.normalized(e.
slice(),t);i=s.to}return new n(e,t)}static cursor(e,t=0,i,r){return pn.create(e,e,(t==0?0:t<0?8:16)|(i==null?7:Math.min(6,i)),r)}static range(e,t,i,r,s){let o=r==null?7:Math.min(6,r);return!s&&e!=t&&(s=
t<e?1:-1),s&&(o|=s<0?8:16),t<e?pn.create(t,e,o|32,i):pn.create(e,t,o,i)}static undirectionalRange(e,t){return pn.create(e,t,64,void 0)}static normalized(e,t=0){let i=e[t];e.sort((r,s)=>r.from-s.from),
t=e.indexOf(i);for(let r=1;r<e.length;r++){let s=e[r],o=e[r-1];if(s.empty?s.from<=o.to:s.from<o.to){let l=o.from,a=Math.max(s.to,o.to);r<=t&&t--,e.splice(--r,2,s.anchor>s.head?n.range(a,l):n.range(l,a))}}
return new n(e,t)}};function Rc(n,e){for(let t of n.ranges)if(t.to>e)throw new RangeError("Selection points outside of document")}var Uo=0,L=class n{constructor(e,t,i,r,s){this.combine=e,this.compareInput=
t,this.compare=i,this.isStatic=r,this.id=Uo++,this.default=e([]),this.extensions=typeof s=="function"?s(this):s}get reader(){return this}static define(e={}){return new n(e.combine||(t=>t),e.compareInput||
((t,i)=>t===i),e.compare||(e.combine?(t,i)=>t===i:Go),!!e.static,e.enables)}of(e){return new Vn([],this,0,e)}compute(e,t){if(this.isStatic)throw new Error("Can't compute a static facet");return new Vn(
e,this,1,t)}computeN(e,t){if(this.isStatic)throw new Error("Can't compute a static facet");return new Vn(e,this,2,t)}from(e,t){return t||(t=i=>i),this.compute([e],i=>t(i.field(e)))}};function Go(n,e){
return n==e||n.length==e.length&&n.every((t,i)=>t===e[i])}var Vn=class{constructor(e,t,i,r){this.dependencies=e,this.facet=t,this.type=i,this.value=r,this.id=Uo++}dynamicSlot(e){var t;let i=this.value,
r=this.facet.compareInput,s=this.id,o=e[s]>>1,l=this.type==2,a=!1,h=!1,c=[];for(let f of this.dependencies)f=="doc"?a=!0:f=="selection"?h=!0:(((t=e[f.id])!==null&&t!==void 0?t:1)&1)==0&&c.push(e[f.id]);
return{create(f){return f.values[o]=i(f),1},update(f,d){if(a&&d.docChanged||h&&(d.docChanged||d.selection)||Bo(f,c)){let p=i(f);if(l?!Sc(p,f.values[o],r):!r(p,f.values[o]))return f.values[o]=p,1}return 0},
reconfigure:(f,d)=>{let p,m=d.config.address[s];if(m!=null){let g=Kr(d,m);if(this.dependencies.every(v=>v instanceof L?d.facet(v)===f.facet(v):v instanceof $e?d.field(v,!1)==f.field(v,!1):!0)||(l?Sc(p=
i(f),g,r):r(p=i(f),g)))return f.values[o]=g,0}else p=i(f);return f.values[o]=p,1}}}get extension(){return this}};function Sc(n,e,t){if(n.length!=e.length)return!1;for(let i=0;i<n.length;i++)if(!t(n[i],
e[i]))return!1;return!0}function Bo(n,e){let t=!1;for(let i of e)Ti(n,i)&1&&(t=!0);return t}function yg(n,e,t){let i=t.map(a=>n[a.id]),r=t.map(a=>a.type),s=i.filter(a=>!(a&1)),o=n[e.id]>>1;function l(a){
let h=[];for(let c=0;c<i.length;c++){let f=Kr(a,i[c]);if(r[c]==2)for(let d of f)h.push(d);else h.push(f)}return e.combine(h)}return{create(a){for(let h of i)Ti(a,h);return a.values[o]=l(a),1},update(a,h){
if(!Bo(a,s))return 0;let c=l(a);return e.compare(c,a.values[o])?0:(a.values[o]=c,1)},reconfigure(a,h){let c=Bo(a,i),f=h.config.facets[e.id],d=h.facet(e);if(f&&!c&&Go(t,f))return a.values[o]=d,0;let p=l(
a);return e.compare(p,d)?(a.values[o]=d,0):(a.values[o]=p,1)}}}var Vr=L.define({static:!0}),$e=class n{constructor(e,t,i,r,s){this.id=e,this.createF=t,this.updateF=i,this.compareF=r,this.spec=s,this.provides=
void 0}static define(e){let t=new n(Uo++,e.create,e.update,e.compare||((i,r)=>i===r),e);return e.provide&&(t.provides=e.provide(t)),t}create(e){let t=e.facet(Vr).find(i=>i.field==this);return(t?.create||
this.createF)(e)}slot(e){let t=e[this.id]>>1;return{create:i=>(i.values[t]=this.create(i),1),update:(i,r)=>{let s=i.values[t],o=this.updateF(s,r);return this.compareF(s,o)?0:(i.values[t]=o,1)},reconfigure:(i,r)=>{
let s=i.facet(Vr),o=r.facet(Vr),l;return(l=s.find(a=>a.field==this))&&l!=o.find(a=>a.field==this)?(i.values[t]=l.create(i),1):r.config.address[this.id]!=null?(i.values[t]=r.field(this),0):(i.values[t]=
this.create(i),1)}}}init(e){return[this,Vr.of({field:this,create:e})]}get extension(){return this}},mn={lowest:4,low:3,default:2,high:1,highest:0};function Ai(n){return e=>new zr(e,n)}var $n={highest:Ai(
mn.highest),high:Ai(mn.high),default:Ai(mn.default),low:Ai(mn.low),lowest:Ai(mn.lowest)},zr=class{constructor(e,t){this.inner=e,this.prec=t}get extension(){return this}},Ur=class n{of(e){return new Ci(
this,e)}reconfigure(e){return n.reconfigure.of({compartment:this,extension:e})}get(e){return e.config.compartments.get(this)}},Ci=class{constructor(e,t){this.compartment=e,this.inner=t}get extension(){
return this}},Gr=class n{constructor(e,t,i,r,s,o){for(this.base=e,this.compartments=t,this.dynamicSlots=i,this.address=r,this.staticValues=s,this.facets=o,this.statusTemplate=[];this.statusTemplate.length<
i.length;)this.statusTemplate.push(0)}staticFacet(e){let t=this.address[e.id];return t==null?e.default:this.staticValues[t>>1]}static resolve(e,t,i){let r=[],s=Object.create(null),o=new Map;for(let d of bg(
e,t,o))d instanceof $e?r.push(d):(s[d.facet.id]||(s[d.facet.id]=[])).push(d);let l=Object.create(null),a=[],h=[];for(let d of r)l[d.id]=h.length<<1,h.push(p=>d.slot(p));let c=i?.config.facets;for(let d in s){
let p=s[d],m=p[0].facet,g=c&&c[d]||[];if(p.every(v=>v.type==0))if(l[m.id]=a.length<<1|1,Go(g,p))a.push(i.facet(m));else{let v=m.combine(p.map(w=>w.value));a.push(i&&m.compare(v,i.facet(m))?i.facet(m):
v)}else{for(let v of p)v.type==0?(l[v.id]=a.length<<1|1,a.push(v.value)):(l[v.id]=h.length<<1,h.push(w=>v.dynamicSlot(w)));l[m.id]=h.length<<1,h.push(v=>yg(v,m,p))}}let f=h.map(d=>d(l));return new n(e,
o,f,l,a,s)}};function bg(n,e,t){let i=[[],[],[],[],[]],r=new Map;function s(o,l){let a=r.get(o);if(a!=null){if(a<=l)return;let h=i[a].indexOf(o);h>-1&&i[a].splice(h,1),o instanceof Ci&&t.delete(o.compartment)}
if(r.set(o,l),Array.isArray(o))for(let h of o)s(h,l);else if(o instanceof Ci){if(t.has(o.compartment))throw new RangeError("Duplicate use of compartment in extensions");let h=e.get(o.compartment)||o.inner;
t.set(o.compartment,h),s(h,l)}else if(o instanceof zr)s(o.inner,o.prec);else if(o instanceof $e)i[l].push(o),o.provides&&s(o.provides,l);else if(o instanceof Vn)i[l].push(o),o.facet.extensions&&s(o.facet.
extensions,mn.default);else{let h=o.extension;if(!h)throw new Error(`Unrecognized extension value in extension set (${o}).`);if(h==o)throw new Error(`Unrecognized extension value in extension set (${o}\
). This sometimes happens because multiple instances of @codemirror/state are loaded, breaking instanceof checks.`);s(h,l)}}return s(n,mn.default),i.reduce((o,l)=>o.concat(l))}function Ti(n,e){if(e&1)
return 2;let t=e>>1,i=n.status[t];if(i==4)throw new Error("Cyclic dependency between fields and/or facets");if(i&2)return i;n.status[t]=4;let r=n.computeSlot(n,n.config.dynamicSlots[t]);return n.status[t]=
2|r}function Kr(n,e){return e&1?n.config.staticValues[e>>1]:n.values[e>>1]}var Mc=L.define(),Fo=L.define({combine:n=>n.some(e=>e),static:!0}),Nc=L.define({combine:n=>n.length?n[0]:void 0,static:!0}),Dc=L.
define(),Pc=L.define(),Lc=L.define(),Ic=L.define({combine:n=>n.length?n[0]:!1}),Ze=class{constructor(e,t){this.type=e,this.value=t}static define(){return new Vo}},Vo=class{of(e){return new Ze(this,e)}},
Ho=class{constructor(e){this.map=e}of(e){return new se(this,e)}},se=class n{constructor(e,t){this.type=e,this.value=t}map(e){let t=this.type.map(this.value,e);return t===void 0?void 0:t==this.value?this:
new n(this.type,t)}is(e){return this.type==e}static define(e={}){return new Ho(e.map||(t=>t))}static mapEffects(e,t){if(!e.length)return e;let i=[];for(let r of e){let s=r.map(t);s&&i.push(s)}return i}};
se.reconfigure=se.define();se.appendConfig=se.define();var Te=class n{constructor(e,t,i,r,s,o){this.startState=e,this.changes=t,this.selection=i,this.effects=r,this.annotations=s,this.scrollIntoView=o,
this._doc=null,this._state=null,i&&Rc(i,t.newLength),s.some(l=>l.type==n.time)||(this.annotations=s.concat(n.time.of(Date.now())))}static create(e,t,i,r,s,o){return new n(e,t,i,r,s,o)}get newDoc(){return this.
_doc||(this._doc=this.changes.apply(this.startState.doc))}get newSelection(){return this.selection||this.startState.selection.map(this.changes)}get state(){return this._state||this.startState.applyTransaction(
this),this._state}annotation(e){for(let t of this.annotations)if(t.type==e)return t.value}get docChanged(){return!this.changes.empty}get reconfigured(){return this.startState.config!=this.state.config}isUserEvent(e){
let t=this.annotation(n.userEvent);return!!(t&&(t==e||t.length>e.length&&t.slice(0,e.length)==e&&t[e.length]=="."))}};Te.time=Ze.define();Te.userEvent=Ze.define();Te.addToHistory=Ze.define();Te.remote=
Ze.define();function xg(n,e){let t=[];for(let i=0,r=0;;){let s,o;if(i<n.length&&(r==e.length||e[r]>=n[i]))s=n[i++],o=n[i++];else if(r<e.length)s=e[r++],o=e[r++];else return t;!t.length||t[t.length-1]<
s?t.push(s,o):t[t.length-1]<o&&(t[t.length-1]=o)}}function Bc(n,e,t){var i;let r,s,o;return t?(r=e.changes,s=Fe.empty(e.changes.length),o=n.changes.compose(e.changes)):(r=e.changes.map(n.changes),s=n.
changes.mapDesc(e.changes,!0),o=n.changes.compose(r)),{changes:o,selection:e.selection?e.selection.map(s):(i=n.selection)===null||i===void 0?void 0:i.map(r),effects:se.mapEffects(n.effects,r).concat(se.
mapEffects(e.effects,s)),annotations:n.annotations.length?n.annotations.concat(e.annotations):e.annotations,scrollIntoView:n.scrollIntoView||e.scrollIntoView}}function Wo(n,e,t){let i=e.selection,r=Hn(
e.annotations);return e.userEvent&&(r=r.concat(Te.userEvent.of(e.userEvent))),{changes:e.changes instanceof Fe?e.changes:Fe.of(e.changes||[],t,n.facet(Nc)),selection:i&&(i instanceof R?i:R.single(i.anchor,
i.head)),effects:Hn(e.effects),annotations:r,scrollIntoView:!!e.scrollIntoView}}function Fc(n,e,t){let i=Wo(n,e.length?e[0]:{},n.doc.length);e.length&&e[0].filter===!1&&(t=!1);for(let s=1;s<e.length;s++){
e[s].filter===!1&&(t=!1);let o=!!e[s].sequential;i=Bc(i,Wo(n,e[s],o?i.changes.newLength:n.doc.length),o)}let r=Te.create(n,i.changes,i.selection,i.effects,i.annotations,i.scrollIntoView);return Sg(t?kg(
r):r)}function kg(n){let e=n.startState,t=!0;for(let r of e.facet(Dc)){let s=r(n);if(s===!1){t=!1;break}Array.isArray(s)&&(t=t===!0?s:xg(t,s))}if(t!==!0){let r,s;if(t===!1)s=n.changes.invertedDesc,r=Fe.
empty(e.doc.length);else{let o=n.changes.filter(t);r=o.changes,s=o.filtered.mapDesc(o.changes).invertedDesc}n=Te.create(e,r,n.selection&&n.selection.map(s),se.mapEffects(n.effects,s),n.annotations,n.scrollIntoView)}
let i=e.facet(Pc);for(let r=i.length-1;r>=0;r--){let s=i[r](n);s instanceof Te?n=s:Array.isArray(s)&&s.length==1&&s[0]instanceof Te?n=s[0]:n=Fc(e,Hn(s),!1)}return n}function Sg(n){let e=n.startState,t=e.
facet(Lc),i=n;for(let r=t.length-1;r>=0;r--){let s=t[r](n);s&&Object.keys(s).length&&(i=Bc(i,Wo(e,s,n.changes.newLength),!0))}return i==n?n:Te.create(e,n.changes,n.selection,i.effects,i.annotations,i.
scrollIntoView)}var Eg=[];function Hn(n){return n==null?Eg:Array.isArray(n)?n:[n]}var at=(function(n){return n[n.Word=0]="Word",n[n.Space=1]="Space",n[n.Other=2]="Other",n})(at||(at={})),Ag=/[\u00df\u0587\u0590-\u05f4\u0600-\u06ff\u3040-\u309f\u30a0-\u30ff\u3400-\u4db5\u4e00-\u9fcc\uac00-\ud7af]/,
$o;try{$o=new RegExp("[\\p{Alphabetic}\\p{Number}_]","u")}catch{}function Tg(n){if($o)return $o.test(n);for(let e=0;e<n.length;e++){let t=n[e];if(/\w/.test(t)||t>"\x80"&&(t.toUpperCase()!=t.toLowerCase()||
Ag.test(t)))return!0}return!1}function Cg(n){return e=>{if(!/\S/.test(e))return at.Space;if(Tg(e))return at.Word;for(let t=0;t<n.length;t++)if(e.indexOf(n[t])>-1)return at.Word;return at.Other}}var ye=class n{constructor(e,t,i,r,s,o){
this.config=e,this.doc=t,this.selection=i,this.values=r,this.status=e.statusTemplate.slice(),this.computeSlot=s,o&&(o._state=this);for(let l=0;l<this.config.dynamicSlots.length;l++)Ti(this,l<<1);this.
computeSlot=null}field(e,t=!0){let i=this.config.address[e.id];if(i==null){if(t)throw new RangeError("Field is not present in this state");return}return Ti(this,i),Kr(this,i)}update(...e){return Fc(this,
e,!0)}applyTransaction(e){let t=this.config,{base:i,compartments:r}=t;for(let l of e.effects)l.is(Ur.reconfigure)?(t&&(r=new Map,t.compartments.forEach((a,h)=>r.set(h,a)),t=null),r.set(l.value.compartment,
l.value.extension)):l.is(se.reconfigure)?(t=null,i=l.value):l.is(se.appendConfig)&&(t=null,i=Hn(i).concat(l.value));let s;t?s=e.startState.values.slice():(t=Gr.resolve(i,r,this),s=new n(t,this.doc,this.
selection,t.dynamicSlots.map(()=>null),(a,h)=>h.reconfigure(a,this),null).values);let o=e.startState.facet(Fo)?e.newSelection:e.newSelection.asSingle();new n(t,e.newDoc,o,s,(l,a)=>a.update(l,e),e)}replaceSelection(e){
return typeof e=="string"&&(e=this.toText(e)),this.changeByRange(t=>({changes:{from:t.from,to:t.to,insert:e},range:R.cursor(t.from+e.length,-1)}))}changeByRange(e){let t=this.selection,i=e(t.ranges[0]),
r=this.changes(i.changes),s=[i.range],o=Hn(i.effects);for(let l=1;l<t.ranges.length;l++){let a=e(t.ranges[l]),h=this.changes(a.changes),c=h.map(r);for(let d=0;d<l;d++)s[d]=s[d].map(c);let f=r.mapDesc(
h,!0);s.push(a.range.map(f)),r=r.compose(c),o=se.mapEffects(o,c).concat(se.mapEffects(Hn(a.effects),f))}return{changes:r,selection:R.create(s,t.mainIndex),effects:o}}changes(e=[]){return e instanceof Fe?
e:Fe.of(e,this.doc.length,this.facet(n.lineSeparator))}toText(e){return Z.of(e.split(this.facet(n.lineSeparator)||Po))}sliceDoc(e=0,t=this.doc.length){return this.doc.sliceString(e,t,this.lineBreak)}facet(e){
let t=this.config.address[e.id];return t==null?e.default:(Ti(this,t),Kr(this,t))}toJSON(e){let t={doc:this.sliceDoc(),selection:this.selection.toJSON()};if(e)for(let i in e){let r=e[i];r instanceof $e&&
this.config.address[r.id]!=null&&(t[i]=r.spec.toJSON(this.field(e[i]),this))}return t}static fromJSON(e,t={},i){if(!e||typeof e.doc!="string")throw new RangeError("Invalid JSON representation for Edit\
orState");let r=[];if(i){for(let s in i)if(Object.prototype.hasOwnProperty.call(e,s)){let o=i[s],l=e[s];r.push(o.init(a=>o.spec.fromJSON(l,a)))}}return n.create({doc:e.doc,selection:R.fromJSON(e.selection),
extensions:t.extensions?r.concat([t.extensions]):r})}static create(e={}){let t=Gr.resolve(e.extensions||[],new Map),i=e.doc instanceof Z?e.doc:Z.of((e.doc||"").split(t.staticFacet(n.lineSeparator)||Po)),
r=e.selection?e.selection instanceof R?e.selection:R.single(e.selection.anchor,e.selection.head):R.single(0);return Rc(r,i.length),t.staticFacet(Fo)||(r=r.asSingle()),new n(t,i,r,t.dynamicSlots.map(()=>null),
(s,o)=>o.create(s),null)}get tabSize(){return this.facet(n.tabSize)}get lineBreak(){return this.facet(n.lineSeparator)||`
`}get readOnly(){return this.facet(Ic)}phrase(e,...t){for(let i of this.facet(n.phrases))if(Object.prototype.hasOwnProperty.call(i,e)){e=i[e];break}return t.length&&(e=e.replace(/\$(\$|\d*)/g,(i,r)=>{
if(r=="$")return"$";let s=+(r||1);return!s||s>t.length?i:t[s-1]})),e}languageDataAt(e,t,i=-1){let r=[];for(let s of this.facet(Mc))for(let o of s(this,t,i))Object.prototype.hasOwnProperty.call(o,e)&&r.
push(o[e]);return r}charCategorizer(e){let t=this.languageDataAt("wordChars",e);return Cg(t.length?t[0]:"")}wordAt(e){let{text:t,from:i,length:r}=this.doc.lineAt(e),s=this.charCategorizer(e),o=e-i,l=e-
i;for(;o>0;){let a=Ce(t,o,!1);if(s(t.slice(a,o))!=at.Word)break;o=a}for(;l<r;){let a=Ce(t,l);if(s(t.slice(l,a))!=at.Word)break;l=a}return o==l?null:R.range(o+i,l+i)}};ye.allowMultipleSelections=Fo;ye.
tabSize=L.define({combine:n=>n.length?n[0]:4});ye.lineSeparator=Nc;ye.readOnly=Ic;ye.phrases=L.define({compare(n,e){let t=Object.keys(n),i=Object.keys(e);return t.length==i.length&&t.every(r=>n[r]==e[r])}});
ye.languageData=Mc;ye.changeFilter=Dc;ye.transactionFilter=Pc;ye.transactionExtender=Lc;Ur.reconfigure=se.define();function Qt(n,e,t={}){let i={};for(let r of n)for(let s of Object.keys(r)){let o=r[s],
l=i[s];if(l===void 0)i[s]=o;else if(!(l===o||o===void 0))if(Object.hasOwnProperty.call(t,s))i[s]=t[s](l,o);else throw new Error("Config merge conflict for field "+s)}for(let r in e)i[r]===void 0&&(i[r]=
e[r]);return i}var Tt=class{eq(e){return this==e}range(e,t=e){return _i.create(e,t,this)}};Tt.prototype.startSide=Tt.prototype.endSide=0;Tt.prototype.point=!1;Tt.prototype.mapMode=Be.TrackDel;function Ko(n,e){
return n==e||n.constructor==e.constructor&&n.eq(e)}var _i=class n{constructor(e,t,i){this.from=e,this.to=t,this.value=i}static create(e,t,i){return new n(e,t,i)}};function jo(n,e){return n.from-e.from||
n.value.startSide-e.value.startSide}var qo=class n{constructor(e,t,i,r){this.from=e,this.to=t,this.value=i,this.maxPoint=r}get length(){return Bn(this.to)}findIndex(e,t,i,r=0){let s=i?this.to:this.from;
for(let o=r,l=s.length;;){if(o==l)return o;let a=o+l>>1,h=s[a]-e||(i?this.value[a].endSide:this.value[a].startSide)-t;if(a==o)return h>=0?o:l;h>=0?l=a:o=a+1}}between(e,t,i,r){for(let s=this.findIndex(
t,-1e9,!0),o=this.findIndex(i,1e9,!1,s);s<o;s++)if(r(this.from[s]+e,this.to[s]+e,this.value[s])===!1)return!1}map(e,t,i,r,s){let o=[],l=[],a=[],h=-1,c=-1;e:for(let f=0;f<this.value.length;f++){let d=this.
value[f],p=this.from[f]+e,m=this.to[f]+e,g,v;if(p==m){let w=t.mapPos(p,d.startSide,d.mapMode);if(w==null||(g=v=w,d.startSide!=d.endSide&&(v=t.mapPos(p,d.endSide),v<g)))continue}else if(g=t.mapPos(p,d.
startSide),v=t.mapPos(m,d.endSide),g>v||g==v&&d.startSide>0&&d.endSide<=0)continue;if(!((v-g||d.endSide-d.startSide)<0))if(h<0&&(h=g),d.point&&(c=Math.max(c,v-g)),(g-i||d.startSide-r)>=0)o.push(d),l.push(
g-h),a.push(v-h),i=v,r=d.endSide;else{if(g==v)for(let w=o.length;w>0;w--){if((g-(a[w-1]+h)||d.startSide-o[w-1].endSide)>=0){o.splice(w,0,d),l.splice(w,0,g-h),a.splice(w,0,v-h);continue e}if((g-(l[w-1]+
h)||d.endSide-o[w-1].startSide)>0)break}s(g,v,d)}}return{mapped:o.length?new n(l,a,o,c):null,pos:h}}},ae=class n{constructor(e,t,i,r){this.chunkPos=e,this.chunk=t,this.nextLayer=i,this.maxPoint=r}static create(e,t,i,r){
return new n(e,t,i,r)}get length(){let e=this.chunk.length-1;return e<0?0:Math.max(this.chunkEnd(e),this.nextLayer.length)}get size(){if(this.isEmpty)return 0;let e=this.nextLayer.size;for(let t of this.
chunk)e+=t.value.length;return e}chunkEnd(e){return this.chunkPos[e]+this.chunk[e].length}update(e){let{add:t=[],sort:i=!1,filterFrom:r=0,filterTo:s=this.length}=e,o=e.filter;if(t.length==0&&!o)return this;
if(i&&(t=t.slice().sort(jo)),this.isEmpty)return t.length?n.of(t):this;let l=new Yr(this,null,-1).goto(0),a=0,h=[],c=new At;for(;l.value||a<t.length;)if(a<t.length&&(l.from-t[a].from||l.startSide-t[a].
value.startSide)>=0){let f=t[a++];c.addInner(f.from,f.to,f.value,!1)||h.push(f)}else l.rangeIndex==1&&l.chunkIndex<this.chunk.length&&(a==t.length||this.chunkEnd(l.chunkIndex)<t[a].from)&&(!o||r>this.
chunkEnd(l.chunkIndex)||s<this.chunkPos[l.chunkIndex])&&c.addChunk(this.chunkPos[l.chunkIndex],this.chunk[l.chunkIndex])?l.nextChunk():((!o||r>l.to||s<l.from||o(l.from,l.to,l.value))&&(c.addInner(l.from,
l.to,l.value,!1)||h.push(_i.create(l.from,l.to,l.value))),l.next());return c.finishInner(this.nextLayer.isEmpty&&!h.length?n.empty:this.nextLayer.update({add:h,filter:o,filterFrom:r,filterTo:s}))}map(e){
if(e.empty||this.isEmpty)return this;let t=[],i=[],r=-1,s,o=(a,h,c)=>{s||(s=new At),s.addRange(a,h,c,!1)};for(let a=0;a<this.chunk.length;a++){let h=this.chunkPos[a],c=this.chunk[a],f=e.touchesRange(h,
h+c.length);if(f===!1)r=Math.max(r,c.maxPoint),t.push(c),i.push(e.mapPos(h));else if(f===!0){let[d,p]=t.length?[Bn(i)+Bn(t).length,Bn(Bn(t).value).endSide]:[-1,-1],{mapped:m,pos:g}=c.map(h,e,d,p,o);m&&
(r=Math.max(r,m.maxPoint),t.push(m),i.push(g))}}let l=this.nextLayer.map(e);return s&&(l=s.finishInner(l)),t.length==0?l:new n(i,t,l||n.empty,r)}between(e,t,i){if(!this.isEmpty){for(let r=0;r<this.chunk.
length;r++){let s=this.chunkPos[r],o=this.chunk[r];if(t>=s&&e<=s+o.length&&o.between(s,e-s,t-s,i)===!1)return}this.nextLayer.between(e,t,i)}}iter(e=0){return Oi.from([this]).goto(e)}get isEmpty(){return this.
nextLayer==this}static iter(e,t=0){return Oi.from(e).goto(t)}static compare(e,t,i,r,s=-1){let o=e.filter(f=>f.maxPoint>0||!f.isEmpty&&f.maxPoint>=s),l=t.filter(f=>f.maxPoint>0||!f.isEmpty&&f.maxPoint>=
s),a=Ec(o,l,i),h=new gn(o,a,s),c=new gn(l,a,s);i.iterGaps((f,d,p)=>Ac(h,f,c,d,p,r)),i.empty&&i.length==0&&Ac(h,0,c,0,0,r)}static eq(e,t,i=0,r){r==null&&(r=999999999);let s=e.filter(c=>!c.isEmpty&&t.indexOf(
c)<0),o=t.filter(c=>!c.isEmpty&&e.indexOf(c)<0);if(s.length!=o.length)return!1;if(!s.length)return!0;let l=Ec(s,o),a=new gn(s,l,0).goto(i),h=new gn(o,l,0).goto(i);for(;;){if(a.to!=h.to||!zo(a.active,h.
active)||a.point&&(!h.point||!Ko(a.point,h.point)))return!1;if(a.to>r)return!0;a.next(),h.next()}}static spans(e,t,i,r,s=-1){let o=new gn(e,null,s).goto(t),l=t,a=o.openStart;for(;;){let h=Math.min(o.to,
i);if(o.point){let c=o.activeForPoint(o.to),f=o.pointFrom<t?c.length+1:o.point.startSide<0?c.length:Math.min(c.length,a);r.point(l,h,o.point,c,f,o.pointRank),a=Math.min(o.openEnd(h),c.length)}else h>l&&
(r.span(l,h,o.active,a),a=o.openEnd(h));if(o.to>i)return a+(o.point&&o.to>i?1:0);l=o.to,o.next()}}static of(e,t=!1){let i=new At;for(let r of e instanceof _i?[e]:t?_g(e):e)i.add(r.from,r.to,r.value);return i.
finish()}static join(e){if(!e.length)return n.empty;let t=Bn(e);for(let i=e.length-2;i>=0;i--)for(let r=e[i];r!=n.empty;r=r.nextLayer)t=new n(r.chunkPos,r.chunk,t,Math.max(r.maxPoint,t.maxPoint));return t}};
ae.empty=new ae([],[],null,-1);function Bn(n){return n[n.length-1]}function _g(n){if(n.length>1)for(let e=n[0],t=1;t<n.length;t++){let i=n[t];if(jo(e,i)>0)return n.slice().sort(jo);e=i}return n}ae.empty.
nextLayer=ae.empty;var At=class n{finishChunk(e){this.chunks.push(new qo(this.from,this.to,this.value,this.maxPoint)),this.chunkPos.push(this.chunkStart),this.chunkStart=-1,this.setMaxPoint=Math.max(this.
setMaxPoint,this.maxPoint),this.maxPoint=-1,e&&(this.from=[],this.to=[],this.value=[])}constructor(){this.chunks=[],this.chunkPos=[],this.chunkStart=-1,this.last=null,this.lastFrom=-1e9,this.lastTo=-1e9,
this.from=[],this.to=[],this.value=[],this.maxPoint=-1,this.setMaxPoint=-1,this.nextLayer=null}add(e,t,i){this.addRange(e,t,i,!0)}addRange(e,t,i,r){this.addInner(e,t,i,r)||(this.nextLayer||(this.nextLayer=
new n)).addRange(e,t,i,r)}addInner(e,t,i,r){let s=e-this.lastTo||i.startSide-this.last.endSide;if(r&&s<=0&&(e-this.lastFrom||i.startSide-this.last.startSide)<0)throw new Error("Ranges must be added so\
rted by `from` position and `startSide`");return s<0?!1:(this.from.length==250&&this.finishChunk(!0),this.chunkStart<0&&(this.chunkStart=e),this.from.push(e-this.chunkStart),this.to.push(t-this.chunkStart),
this.last=i,this.lastFrom=e,this.lastTo=t,this.value.push(i),i.point&&(this.maxPoint=Math.max(this.maxPoint,t-e)),!0)}addChunk(e,t){if((e-this.lastTo||t.value[0].startSide-this.last.endSide)<0)return!1;
this.from.length&&this.finishChunk(!0),this.setMaxPoint=Math.max(this.setMaxPoint,t.maxPoint),this.chunks.push(t),this.chunkPos.push(e);let i=t.value.length-1;return this.last=t.value[i],this.lastFrom=
t.from[i]+e,this.lastTo=t.to[i]+e,!0}finish(){return this.finishInner(ae.empty)}finishInner(e){if(this.from.length&&this.finishChunk(!1),this.chunks.length==0)return e;let t=ae.create(this.chunkPos,this.
chunks,this.nextLayer?this.nextLayer.finishInner(e):e,this.setMaxPoint);return this.from=null,t}};function Ec(n,e,t){let i=new Map;for(let s of n)for(let o=0;o<s.chunk.length;o++)s.chunk[o].maxPoint<=
0&&i.set(s.chunk[o],s.chunkPos[o]);let r=new Set;for(let s of e)for(let o=0;o<s.chunk.length;o++){let l=i.get(s.chunk[o]);l!=null&&(t?t.mapPos(l):l)==s.chunkPos[o]&&!t?.touchesRange(l,l+s.chunk[o].length)&&
r.add(s.chunk[o])}return r}var Yr=class{constructor(e,t,i,r=0){this.layer=e,this.skip=t,this.minPoint=i,this.rank=r}get startSide(){return this.value?this.value.startSide:0}get endSide(){return this.value?
this.value.endSide:0}goto(e,t=-1e9){return this.chunkIndex=this.rangeIndex=0,this.gotoInner(e,t,!1),this}gotoInner(e,t,i){for(;this.chunkIndex<this.layer.chunk.length;){let r=this.layer.chunk[this.chunkIndex];
if(!(this.skip&&this.skip.has(r)||this.layer.chunkEnd(this.chunkIndex)<e||r.maxPoint<this.minPoint))break;this.chunkIndex++,i=!1}if(this.chunkIndex<this.layer.chunk.length){let r=this.layer.chunk[this.
chunkIndex].findIndex(e-this.layer.chunkPos[this.chunkIndex],t,!0);(!i||this.rangeIndex<r)&&this.setRangeIndex(r)}this.next()}forward(e,t){(this.to-e||this.endSide-t)<0&&this.gotoInner(e,t,!0)}next(){
for(;;)if(this.chunkIndex==this.layer.chunk.length){this.from=this.to=1e9,this.value=null;break}else{let e=this.layer.chunkPos[this.chunkIndex],t=this.layer.chunk[this.chunkIndex],i=e+t.from[this.rangeIndex];
if(this.from=i,this.to=e+t.to[this.rangeIndex],this.value=t.value[this.rangeIndex],this.setRangeIndex(this.rangeIndex+1),this.minPoint<0||this.value.point&&this.to-this.from>=this.minPoint)break}}setRangeIndex(e){
if(e==this.layer.chunk[this.chunkIndex].value.length){if(this.chunkIndex++,this.skip)for(;this.chunkIndex<this.layer.chunk.length&&this.skip.has(this.layer.chunk[this.chunkIndex]);)this.chunkIndex++;this.
rangeIndex=0}else this.rangeIndex=e}nextChunk(){this.chunkIndex++,this.rangeIndex=0,this.next()}compare(e){return this.from-e.from||this.startSide-e.startSide||this.rank-e.rank||this.to-e.to||this.endSide-
e.endSide}},Oi=class n{constructor(e){this.heap=e}static from(e,t=null,i=-1){let r=[];for(let s=0;s<e.length;s++)for(let o=e[s];!o.isEmpty;o=o.nextLayer)o.maxPoint>=i&&r.push(new Yr(o,t,i,s));return r.
length==1?r[0]:new n(r)}get startSide(){return this.value?this.value.startSide:0}goto(e,t=-1e9){for(let i of this.heap)i.goto(e,t);for(let i=this.heap.length>>1;i>=0;i--)No(this.heap,i);return this.next(),
this}forward(e,t){for(let i of this.heap)i.forward(e,t);for(let i=this.heap.length>>1;i>=0;i--)No(this.heap,i);(this.to-e||this.value.endSide-t)<0&&this.next()}next(){if(this.heap.length==0)this.from=
this.to=1e9,this.value=null,this.rank=-1;else{let e=this.heap[0];this.from=e.from,this.to=e.to,this.value=e.value,this.rank=e.rank,e.value&&e.next(),No(this.heap,0)}}};function No(n,e){for(let t=n[e];;){
let i=(e<<1)+1;if(i>=n.length)break;let r=n[i];if(i+1<n.length&&r.compare(n[i+1])>=0&&(r=n[i+1],i++),t.compare(r)<0)break;n[i]=t,n[e]=r,e=i}}var gn=class{constructor(e,t,i){this.minPoint=i,this.active=
[],this.activeTo=[],this.activeRank=[],this.minActive=-1,this.point=null,this.pointFrom=0,this.pointRank=0,this.to=-1e9,this.endSide=0,this.openStart=-1,this.cursor=Oi.from(e,t,i)}goto(e,t=-1e9){return this.
cursor.goto(e,t),this.active.length=this.activeTo.length=this.activeRank.length=0,this.minActive=-1,this.to=e,this.endSide=t,this.openStart=-1,this.next(),this}forward(e,t){for(;this.minActive>-1&&(this.
activeTo[this.minActive]-e||this.active[this.minActive].endSide-t)<0;)this.removeActive(this.minActive);this.cursor.forward(e,t)}removeActive(e){Hr(this.active,e),Hr(this.activeTo,e),Hr(this.activeRank,
e),this.minActive=Tc(this.active,this.activeTo)}addActive(e){let t=0,{value:i,to:r,rank:s}=this.cursor;for(;t<this.activeRank.length&&(s-this.activeRank[t]||r-this.activeTo[t])>0;)t++;Wr(this.active,t,
i),Wr(this.activeTo,t,r),Wr(this.activeRank,t,s),e&&Wr(e,t,this.cursor.from),this.minActive=Tc(this.active,this.activeTo)}next(){let e=this.to,t=this.point;this.point=null;let i=this.openStart<0?[]:null;
for(;;){let r=this.minActive;if(r>-1&&(this.activeTo[r]-this.cursor.from||this.active[r].endSide-this.cursor.startSide)<0){if(this.activeTo[r]>e){this.to=this.activeTo[r],this.endSide=this.active[r].endSide;
break}this.removeActive(r),i&&Hr(i,r)}else if(this.cursor.value)if(this.cursor.from>e){this.to=this.cursor.from,this.endSide=this.cursor.startSide;break}else{let s=this.cursor.value;if(!s.point)this.addActive(
i),this.cursor.next();else if(t&&this.cursor.to==this.to&&this.cursor.from<this.cursor.to)this.cursor.next();else{this.point=s,this.pointFrom=this.cursor.from,this.pointRank=this.cursor.rank,this.to=this.
cursor.to,this.endSide=s.endSide,this.cursor.next(),this.forward(this.to,this.endSide);break}}else{this.to=this.endSide=1e9;break}}if(i){this.openStart=0;for(let r=i.length-1;r>=0&&i[r]<e;r--)this.openStart++}}activeForPoint(e){
if(!this.active.length)return this.active;let t=[];for(let i=this.active.length-1;i>=0&&!(this.activeRank[i]<this.pointRank);i--)(this.activeTo[i]>e||this.activeTo[i]==e&&this.active[i].endSide>=this.
point.endSide)&&t.push(this.active[i]);return t.reverse()}openEnd(e){let t=0;for(let i=this.activeTo.length-1;i>=0&&this.activeTo[i]>e;i--)t++;return t}};function Ac(n,e,t,i,r,s){n.goto(e),t.goto(i);let o=i+
r,l=i,a=i-e,h=!!s.boundChange;for(let c=!1;;){let f=n.to+a-t.to,d=f||n.endSide-t.endSide,p=d<0?n.to+a:t.to,m=Math.min(p,o);if(n.point||t.point?(n.point&&t.point&&Ko(n.point,t.point)&&zo(n.activeForPoint(
n.to),t.activeForPoint(t.to))||s.comparePoint(l,m,n.point,t.point),c=!1):(c&&(s.boundChange(l),c=!1),m>l&&!zo(n.active,t.active)&&s.compareRange(l,m,n.active,t.active),h&&m<o&&(f||n.openEnd(p)!=t.openEnd(
p))&&(c=!0)),p>o)break;l=p,d<=0&&n.next(),d>=0&&t.next()}}function zo(n,e){if(n.length!=e.length)return!1;for(let t=0;t<n.length;t++)if(n[t]!=e[t]&&!Ko(n[t],e[t]))return!1;return!0}function Hr(n,e){for(let t=e,
i=n.length-1;t<i;t++)n[t]=n[t+1];n.pop()}function Wr(n,e,t){for(let i=n.length-1;i>=e;i--)n[i+1]=n[i];n[e]=t}function Tc(n,e){let t=-1,i=1e9;for(let r=0;r<e.length;r++)(e[r]-i||n[r].endSide-n[t].endSide)<
0&&(t=r,i=e[r]);return t}function yn(n,e,t=n.length){let i=0;for(let r=0;r<t&&r<n.length;)n.charCodeAt(r)==9?(i+=e-i%e,r++):(i++,r=Ce(n,r));return i}function Vc(n,e,t,i){for(let r=0,s=0;;){if(s>=e)return r;
if(r==n.length)break;s+=n.charCodeAt(r)==9?t-s%t:1,r=Ce(n,r)}return i===!0?-1:n.length}var Hc=typeof Symbol>"u"?"__\u037C":Symbol.for("\u037C"),Yo=typeof Symbol>"u"?"__styleSet"+Math.floor(Math.random()*1e8):Symbol("styleSet"),Wc=typeof globalThis<"u"?globalThis:typeof window<"u"?window:
{},et=class{constructor(e,t){this.rules=[];let{finish:i}=t||{};function r(s,o,l,a){let h=[],c=/^@(\w+)\b/.exec(s[0]),f=c&&c[1]=="keyframes";if(c&&o==null)return l.push(s[0]+";");for(let d in o){let p=o[d];
if(/&/.test(d))r(d.split(/,\s*/).map(m=>s.map(g=>m.replace(/&/,g))).reduce((m,g)=>m.concat(g)),p,l);else if(p&&typeof p=="object"){if(!c)throw new RangeError("The value of a property ("+d+") should be\
 a primitive value.");r($c(d),p,h,f)}else p!=null&&(/^--/.test(d)||(d=d.replace(/_.*/,"").replace(/[A-Z]/g,m=>"-"+m.toLowerCase())),h.push(d+": "+p+";"))}(h.length||f)&&l.push((i&&!c&&!a?s.map(i):s).join(
", ")+" {"+h.join(" ")+"}")}for(let s in e)r($c(s),e[s],this.rules)}getRules(){return this.rules.join(`
`)}static newName(){let e=Wc[Hc]||1;return Wc[Hc]=e+1,"\u037C"+e.toString(36)}static mount(e,t,i){let r=e[Yo],s=i&&i.nonce;r?s&&r.setNonce(s):r=new Xo(e,s),r.mount(Array.isArray(t)?t:[t],e)}};function $c(n){
if(/^@/.test(n))return[n];let e=[],t=0,i=null,r=0,s=0;for(let o=0;o<n.length;o++){let l=n[o];l=="\\"?o++:l=='"'||l=="'"?l==i?i=!1:i||(i=l):(l=="["||l=="(")&&!i?t++:(l=="]"||l==")")&&!i?t--:l==","&&!t&&
!i&&(e.push(n.slice(s,r)),s=o+1),/\S/.test(l)?r=o+1:o==s&&s++}return e.push(n.slice(s,r)),e}var jc=new Map,Xo=class{constructor(e,t){let i=e.ownerDocument||e,r=i.defaultView;if(!e.head&&e.adoptedStyleSheets&&
r.CSSStyleSheet){let s=jc.get(i);if(s)return e[Yo]=s;this.sheet=new r.CSSStyleSheet,jc.set(i,this)}else this.styleTag=i.createElement("style"),t&&this.styleTag.setAttribute("nonce",t);this.modules=[],
e[Yo]=this}mount(e,t){let i=this.sheet,r=0,s=0,o=!1;for(let l=0;l<e.length;l++){let a=e[l],h=this.modules.indexOf(a);if(h<s&&h>-1&&(this.modules.splice(h,1),o=!0,s--,h=-1),h==-1){if(this.modules.splice(
s++,0,a),o=!0,i)for(let c=0;c<a.rules.length;c++)i.insertRule(a.rules[c],r++)}else{for(;s<h;)r+=this.modules[s++].rules.length;r+=a.rules.length,s++}}if(i)t.adoptedStyleSheets.indexOf(this.sheet)<0&&(t.
adoptedStyleSheets=[this.sheet,...t.adoptedStyleSheets]);else{if(o){let a="";for(let h=0;h<this.modules.length;h++)a+=this.modules[h].getRules()+`
`;this.styleTag.textContent=a}let l=t.head||t;this.styleTag.parentNode!=l&&l.insertBefore(this.styleTag,l.firstChild)}}setNonce(e){this.styleTag&&this.styleTag.getAttribute("nonce")!=e&&this.styleTag.
setAttribute("nonce",e)}};var Ft={8:"Backspace",9:"Tab",10:"Enter",12:"NumLock",13:"Enter",16:"Shift",17:"Control",18:"Alt",20:"CapsLock",27:"Escape",32:" ",33:"PageUp",34:"PageDown",35:"End",36:"Home",37:"ArrowLeft",38:"Arrow\
Up",39:"ArrowRight",40:"ArrowDown",44:"PrintScreen",45:"Insert",46:"Delete",59:";",61:"=",91:"Meta",92:"Meta",106:"*",107:"+",108:",",109:"-",110:".",111:"/",144:"NumLock",145:"ScrollLock",160:"Shift",
161:"Shift",162:"Control",163:"Control",164:"Alt",165:"Alt",173:"-",186:";",187:"=",188:",",189:"-",190:".",191:"/",192:"`",219:"[",220:"\\",221:"]",222:"'"},jn={48:")",49:"!",50:"@",51:"#",52:"$",53:"\
%",54:"^",55:"&",56:"*",57:"(",59:":",61:"+",173:"_",186:":",187:"+",188:"<",189:"_",190:">",191:"?",192:"~",219:"{",220:"|",221:"}",222:'"'},Og=typeof navigator<"u"&&/Mac/.test(navigator.platform),Rg=typeof navigator<
"u"&&/MSIE \d|Trident\/(?:[7-9]|\d{2,})\..*rv:(\d+)/.exec(navigator.userAgent);for(ke=0;ke<10;ke++)Ft[48+ke]=Ft[96+ke]=String(ke);var ke;for(ke=1;ke<=24;ke++)Ft[ke+111]="F"+ke;var ke;for(ke=65;ke<=90;ke++)
Ft[ke]=String.fromCharCode(ke+32),jn[ke]=String.fromCharCode(ke);var ke;for(Xr in Ft)jn.hasOwnProperty(Xr)||(jn[Xr]=Ft[Xr]);var Xr;function qc(n){var e=Og&&n.metaKey&&n.shiftKey&&!n.ctrlKey&&!n.altKey||
Rg&&n.shiftKey&&n.key&&n.key.length==1||n.key=="Unidentified",t=!e&&n.key||(n.shiftKey?jn:Ft)[n.keyCode]||n.key||"Unidentified";return t=="Esc"&&(t="Escape"),t=="Del"&&(t="Delete"),t=="Left"&&(t="Arro\
wLeft"),t=="Up"&&(t="ArrowUp"),t=="Right"&&(t="ArrowRight"),t=="Down"&&(t="ArrowDown"),t}function Ke(){var n=arguments[0];typeof n=="string"&&(n=document.createElement(n));var e=1,t=arguments[1];if(t&&typeof t=="object"&&t.nodeType==null&&!Array.isArray(t)){for(var i in t)if(Object.prototype.
hasOwnProperty.call(t,i)){var r=t[i];typeof r=="string"?n.setAttribute(i,r):r!=null&&(n[i]=r)}e++}for(;e<arguments.length;e++)zc(n,arguments[e]);return n}function zc(n,e){if(typeof e=="string")n.appendChild(
document.createTextNode(e));else if(e!=null)if(e.nodeType!=null)n.appendChild(e);else if(Array.isArray(e))for(var t=0;t<e.length;t++)zc(n,e[t]);else throw new RangeError("Unsupported child node: "+e)}var Ve=typeof navigator<"u"?navigator:{userAgent:"",vendor:"",platform:""},sl=typeof document<"u"?document:{documentElement:{style:{}}},ol=/Edge\/(\d+)/.exec(Ve.userAgent),Tu=/MSIE \d/.test(Ve.userAgent),
ll=/Trident\/(?:[7-9]|\d{2,})\..*rv:(\d+)/.exec(Ve.userAgent),Ss=!!(Tu||ll||ol),Uc=!Ss&&/gecko\/(\d+)/i.test(Ve.userAgent),Jo=!Ss&&/Chrome\/(\d+)/.exec(Ve.userAgent),Gc="webkitFontSmoothing"in sl.documentElement.
style,al=!Ss&&/Apple Computer/.test(Ve.vendor),Kc=al&&(/Mobile\/\w+/.test(Ve.userAgent)||Ve.maxTouchPoints>2),M={mac:Kc||/Mac/.test(Ve.platform),windows:/Win/.test(Ve.platform),linux:/Linux|X11/.test(
Ve.platform),ie:Ss,ie_version:Tu?sl.documentMode||6:ll?+ll[1]:ol?+ol[1]:0,gecko:Uc,gecko_version:Uc?+(/Firefox\/(\d+)/.exec(Ve.userAgent)||[0,0])[1]:0,chrome:!!Jo,chrome_version:Jo?+Jo[1]:0,ios:Kc,android:/Android\b/.
test(Ve.userAgent),webkit:Gc,webkit_version:Gc?+(/\bAppleWebKit\/(\d+)/.exec(Ve.userAgent)||[0,0])[1]:0,safari:al,safari_version:al?+(/\bVersion\/(\d+(\.\d+)?)/.exec(Ve.userAgent)||[0,0])[1]:0,tabSize:sl.
documentElement.style.tabSize!=null?"tab-size":"-moz-tab-size"};function Es(n,e){for(let t in n)t=="class"&&e.class?e.class+=" "+n.class:t=="style"&&e.style?e.style+=";"+n.style:e[t]=n[t];return e}var ls=Object.
create(null);function Xl(n,e,t){if(n==e)return!0;n||(n=ls),e||(e=ls);let i=Object.keys(n),r=Object.keys(e);if(i.length-0!=r.length-0)return!1;for(let s of i)if(s!=t&&(r.indexOf(s)==-1||n[s]!==e[s]))return!1;
return!0}function Mg(n,e){for(let t=n.attributes.length-1;t>=0;t--){let i=n.attributes[t].name;e[i]==null&&n.removeAttribute(i)}for(let t in e){let i=e[t];t=="style"?n.style.cssText=i:n.getAttribute(t)!=
i&&n.setAttribute(t,i)}}function Yc(n,e,t){let i=!1;if(e)for(let r in e)t&&r in t||(i=!0,r=="style"?n.style.cssText="":n.removeAttribute(r));if(t)for(let r in t)e&&e[r]==t[r]||(i=!0,r=="style"?n.style.
cssText=t[r]:n.setAttribute(r,t[r]));return i}function Ng(n){let e=Object.create(null);for(let t=0;t<n.attributes.length;t++){let i=n.attributes[t];e[i.name]=i.value}return e}var Ot=class{eq(e){return!1}updateDOM(e,t,i){
return!1}compare(e){return this==e||this.constructor==e.constructor&&this.eq(e)}get estimatedHeight(){return-1}get lineBreaks(){return 0}ignoreEvent(e){return!0}coordsAt(e,t,i){return null}get isHidden(){
return!1}get editable(){return!1}destroy(e){}},qe=(function(n){return n[n.Text=0]="Text",n[n.WidgetBefore=1]="WidgetBefore",n[n.WidgetAfter=2]="WidgetAfter",n[n.WidgetRange=3]="WidgetRange",n})(qe||(qe=
{})),J=class extends Tt{constructor(e,t,i,r){super(),this.startSide=e,this.endSide=t,this.widget=i,this.spec=r}get heightRelevant(){return!1}static mark(e){return new Wi(e)}static widget(e){let t=Math.
max(-1e4,Math.min(1e4,e.side||0)),i=!!e.block;return t+=i&&!e.inlineOrder?t>0?3e8:-4e8:t>0?1e8:-1e8,new kn(e,t,t,i,e.widget||null,!1)}static replace(e){let t=!!e.block,i,r;if(e.isBlockGap)i=-5e8,r=4e8;else{
let{start:s,end:o}=Cu(e,t);i=(s?t?-3e8:-1:5e8)-1,r=(o?t?2e8:1:-6e8)+1}return new kn(e,i,r,t,e.widget||null,!0)}static line(e){return new $i(e)}static set(e,t=!1){return ae.of(e,t)}hasHeight(){return this.
widget?this.widget.estimatedHeight>-1:!1}};J.none=ae.empty;var Wi=class n extends J{constructor(e){let{start:t,end:i}=Cu(e);super(t?-1:5e8,i?1:-6e8,null,e),this.tagName=e.tagName||"span",this.attrs=e.
class&&e.attributes?Es(e.attributes,{class:e.class}):e.class?{class:e.class}:e.attributes||ls}eq(e){return this==e||e instanceof n&&this.tagName==e.tagName&&Xl(this.attrs,e.attrs)}range(e,t=e){if(e>=t)
throw new RangeError("Mark decorations may not be empty");return super.range(e,t)}};Wi.prototype.point=!1;var $i=class n extends J{constructor(e){super(-2e8,-2e8,null,e)}eq(e){return e instanceof n&&this.
spec.class==e.spec.class&&Xl(this.spec.attributes,e.spec.attributes)}range(e,t=e){if(t!=e)throw new RangeError("Line decoration ranges must be zero-length");return super.range(e,t)}};$i.prototype.mapMode=
Be.TrackBefore;$i.prototype.point=!0;var kn=class n extends J{constructor(e,t,i,r,s,o){super(t,i,s,e),this.block=r,this.isReplace=o,this.mapMode=r?t<=0?Be.TrackBefore:Be.TrackAfter:Be.TrackDel}get type(){
return this.startSide!=this.endSide?qe.WidgetRange:this.startSide<=0?qe.WidgetBefore:qe.WidgetAfter}get heightRelevant(){return this.block||!!this.widget&&(this.widget.estimatedHeight>=5||this.widget.
lineBreaks>0)}eq(e){return e instanceof n&&Dg(this.widget,e.widget)&&this.block==e.block&&this.startSide==e.startSide&&this.endSide==e.endSide}range(e,t=e){if(this.isReplace&&(e>t||e==t&&this.startSide>
0&&this.endSide<=0))throw new RangeError("Invalid range for replacement decoration");if(!this.isReplace&&t!=e)throw new RangeError("Widget decorations can only have zero-length ranges");return super.range(
e,t)}};kn.prototype.point=!0;function Cu(n,e=!1){let{inclusiveStart:t,inclusiveEnd:i}=n;return t==null&&(t=n.inclusive),i==null&&(i=n.inclusive),{start:t??e,end:i??e}}function Dg(n,e){return n==e||!!(n&&
e&&n.compare(e))}function Yn(n,e,t,i=0){let r=t.length-1;r>=0&&t[r]+i>=n?t[r]=Math.max(t[r],e):t.push(n,e)}var as=class n extends Tt{constructor(e,t,i){super(),this.tagName=e,this.attributes=t,this.rank=
i}eq(e){return e==this||e instanceof n&&this.tagName==e.tagName&&Xl(this.attributes,e.attributes)}static create(e){return new n(e.tagName,e.attributes||ls,e.rank==null?50:Math.max(0,Math.min(e.rank,100)))}static set(e,t=!1){
return ae.of(e,t)}};as.prototype.startSide=as.prototype.endSide=-1;var _e=n=>n.nodeType==1,Zn=n=>n.nodeType==3;function ji(n){let e;return n.nodeType==11?e=n.getSelection?n:n.ownerDocument:e=n,e.getSelection()}
function hl(n,e){return e?n==e||n.contains(e.nodeType!=1?e.parentNode:e):!1}function Di(n,e){if(!e.anchorNode)return!1;try{return hl(n,e.anchorNode)}catch{return!1}}function Pi(n){return Zn(n)?zi(n,0,
n.nodeValue.length).getClientRects():_e(n)?n.getClientRects():[]}function Li(n,e,t,i){return t?Xc(n,e,t,i,-1)||Xc(n,e,t,i,1):!1}function tn(n){for(var e=0;;e++)if(n=n.previousSibling,!n)return e}function Xn(n){
return _e(n)&&/^(DIV|P|LI|UL|OL|BLOCKQUOTE|DD|DT|H\d|SECTION|PRE)$/.test(n.nodeName)}function Xc(n,e,t,i,r){for(;;){if(n==t&&e==i)return!0;if(e==(r<0?0:Wt(n))){if(n.nodeName=="DIV")return!1;let s=n.parentNode;
if(!s||!_e(s))return!1;e=tn(n)+(r<0?0:1),n=s}else if(_e(n)){if(n=n.childNodes[e+(r<0?-1:0)],_e(n)&&(n.nodeName=="IMG"||n.nodeName=="BR"||n.contentEditable=="false"))return!1;e=r<0?Wt(n):0}else return!1}}
function Wt(n){return Zn(n)?n.nodeValue.length:n.childNodes.length}function qi(n,e){let{left:t,right:i}=n;if(t==i)return n;let r=e?t:i;return{left:r,right:r,top:n.top,bottom:n.bottom}}function Jl(n,e){
let{left:t,right:i,top:r,bottom:s}=n;for(let o of e)o.left!=null&&(t=Math.max(t,o.left)),o.right!=null&&(i=Math.min(i,o.right)),o.top!=null&&(r=Math.max(r,o.top)),o.bottom!=null&&(s=Math.min(s,o.bottom));
return{left:t,right:i,top:r,bottom:s}}function Pg(n){let e=n.visualViewport;return e?{left:0,right:e.width,top:0,bottom:e.height}:{left:0,right:n.innerWidth,top:0,bottom:n.innerHeight}}function _u(n,e){
let t=e.width/n.offsetWidth,i=e.height/n.offsetHeight;return(t>.995&&t<1.005||!isFinite(t)||Math.abs(e.width-n.offsetWidth)<1)&&(t=1),(i>.995&&i<1.005||!isFinite(i)||Math.abs(e.height-n.offsetHeight)<
1)&&(i=1),{scaleX:t,scaleY:i}}function Lg(n,e,t,i,r,s,o,l,a){let h=n.ownerDocument,c=h.defaultView||window;for(let f=n,d=!1;f&&!d;)if(_e(f)){let p,m=f==h.body,g=1,v=1,w=!0,b=!0;if(m)p=Pg(c);else{let A=getComputedStyle(
f);if(/^(fixed|sticky)$/.test(A.position)&&(d=!0),(f.scrollHeight<=f.clientHeight||!/auto|scroll/.test(A.overflowY))&&(b=!1),(f.scrollWidth<=f.clientWidth||!/auto|scroll/.test(A.overflowX))&&(w=!1),!w&&
!b){f=f.assignedSlot||f.parentNode;continue}let S=f.getBoundingClientRect();({scaleX:g,scaleY:v}=_u(f,S)),p={left:S.left,right:S.left+f.clientWidth*g,top:S.top,bottom:S.top+f.clientHeight*v}}let y=Jl(
p,t),x=0,k=0;if(b)if(s=="nearest")e.top<y.top+l?(k=e.top-(y.top+l),i>0&&e.bottom>y.bottom+k&&(k=e.bottom-y.bottom+l)):e.bottom>y.bottom-l&&(k=e.bottom-y.bottom+l,i<0&&e.top-k<y.top&&(k=e.top-(y.top+l)));else{
let A=e.bottom-e.top,S=y.bottom-y.top;k=(s=="center"&&A<=S?e.top+A/2-S/2:s=="start"||s=="center"&&i<0?e.top-l:e.bottom-S+l)-y.top}if(w&&(r=="nearest"?e.left<y.left+o?(x=e.left-(y.left+o),i>0&&e.right>
y.right+x&&(x=e.right-y.right+o)):e.right>y.right-o&&(x=e.right-y.right+o,i<0&&e.left<y.left+x&&(x=e.left-(y.left+o))):x=(r=="center"?e.left+(e.right-e.left)/2-(y.right-y.left)/2:r=="start"==a?e.left-
o:e.right-(y.right-y.left)+o)-y.left),x||k)if(m)c.scrollBy(x,k);else{let A=0,S=0;if(k){let T=f.scrollTop;f.scrollTop+=k/v,S=(f.scrollTop-T)*v}if(x){let T=f.scrollLeft;f.scrollLeft+=x/g,A=(f.scrollLeft-
T)*g}e={left:e.left-A,top:e.top-S,right:e.right-A,bottom:e.bottom-S},A&&Math.abs(A-x)<1&&(r="nearest"),S&&Math.abs(S-k)<1&&(s="nearest")}if(m)break;(e.top<p.top||e.bottom>p.bottom||e.left<p.left||e.right>
p.right)&&(e={left:Math.max(e.left,p.left),right:Math.min(e.right,p.right),top:Math.max(e.top,p.top),bottom:Math.min(e.bottom,p.bottom)}),t=t.filter(A=>!f.contains(A.elt)),f=f.assignedSlot||f.parentNode}else if(f.
nodeType==11)f=f.host;else break}function Ou(n,e=!0){let t=n.ownerDocument,i=null,r=null;for(let s=n.parentNode;s&&!(s==t.body||(!e||i)&&r);)if(_e(s))!r&&s.scrollHeight>s.clientHeight&&/scroll|auto/.test(
getComputedStyle(s).overflowY)&&(r=s),e&&!i&&s.scrollWidth>s.clientWidth&&/scroll|auto/.test(getComputedStyle(s).overflowX)&&(i=s),s=s.assignedSlot||s.parentNode;else if(s.nodeType==11)s=s.host;else break;
return{x:i,y:r}}var cl=class{constructor(){this.anchorNode=null,this.anchorOffset=0,this.focusNode=null,this.focusOffset=0}eq(e){return this.anchorNode==e.anchorNode&&this.anchorOffset==e.anchorOffset&&
this.focusNode==e.focusNode&&this.focusOffset==e.focusOffset}setRange(e){let{anchorNode:t,focusNode:i}=e;this.set(t,Math.min(e.anchorOffset,t?Wt(t):0),i,Math.min(e.focusOffset,i?Wt(i):0))}set(e,t,i,r){
this.anchorNode=e,this.anchorOffset=t,this.focusNode=i,this.focusOffset=r}};function Ru(n){let e=[];for(let t=n;t;t=t.nodeType==11?t.host:t.parentNode)_e(t)&&e.push({node:t,left:t.scrollLeft,top:t.scrollTop});
return e}function Mu(n,e=!0){for(let{node:t,left:i,top:r}of n)e&&t.scrollTop!=r&&(t.scrollTop=r),t.scrollLeft!=i&&(t.scrollLeft=i)}var bn=null;M.safari&&M.safari_version>=26&&(bn=!1);function Nu(n){if(n.
setActive)return n.setActive();if(bn)return n.focus(bn);let e=Ru(n);n.focus(bn==null?{get preventScroll(){return bn={preventScroll:!0},!0}}:void 0),bn||(bn=!1,Mu(e))}var Jc;function zi(n,e,t=e){let i=Jc||
(Jc=document.createRange());return i.setEnd(n,t),i.setStart(n,e),i}function Jn(n,e,t,i){let r={key:e,code:e,keyCode:t,which:t,cancelable:!0};i&&({altKey:r.altKey,ctrlKey:r.ctrlKey,shiftKey:r.shiftKey,
metaKey:r.metaKey}=i);let s=new KeyboardEvent("keydown",r);s.synthetic=!0,n.dispatchEvent(s);let o=new KeyboardEvent("keyup",r);return o.synthetic=!0,n.dispatchEvent(o),s.defaultPrevented||o.defaultPrevented}
function Ig(n){for(;n;){if(n&&(n.nodeType==9||n.nodeType==11&&n.host))return n;n=n.assignedSlot||n.parentNode}return null}function Bg(n,e){let t=e.focusNode,i=e.focusOffset;if(!t||e.anchorNode!=t||e.anchorOffset!=
i)return!1;for(i=Math.min(i,Wt(t));;)if(i){if(!_e(t))return!1;let r=t.childNodes[i-1];r.contentEditable=="false"?i--:(t=r,i=Wt(t))}else{if(t==n)return!0;i=tn(t),t=t.parentNode}}function Du(n){return n instanceof
Window?n.pageYOffset>Math.max(0,n.document.documentElement.scrollHeight-n.innerHeight-4):n.scrollTop>Math.max(1,n.scrollHeight-n.clientHeight-4)}function Pu(n,e){for(let t=n,i=e;;){if(Zn(t)&&i>0)return{
node:t,offset:i};if(_e(t)&&i>0){if(t.contentEditable=="false")return null;t=t.childNodes[i-1],i=Wt(t)}else if(t.parentNode&&!Xn(t))i=tn(t),t=t.parentNode;else return null}}function Lu(n,e){for(let t=n,
i=e;;){if(Zn(t)&&i<t.nodeValue.length)return{node:t,offset:i};if(_e(t)&&i<t.childNodes.length){if(t.contentEditable=="false")return null;t=t.childNodes[i],i=0}else if(t.parentNode&&!Xn(t))i=tn(t)+1,t=
t.parentNode;else return null}}var _t=class n{constructor(e,t,i=!0){this.node=e,this.offset=t,this.precise=i}static before(e,t){return new n(e.parentNode,tn(e),t)}static after(e,t){return new n(e.parentNode,
tn(e)+1,t)}},pe=(function(n){return n[n.LTR=0]="LTR",n[n.RTL=1]="RTL",n})(pe||(pe={})),ei=pe.LTR,Ql=pe.RTL;function Iu(n){let e=[];for(let t=0;t<n.length;t++)e.push(1<<+n[t]);return e}var Fg=Iu("88888\
88888888888888888888888888888866688888878783333333333788888800000000000000000000000000888888000000000000000000000000008888888888888888888888888888888888888786666888808888866338088830888880000000000000\
0000000000800000000000000000000000000000008"),Vg=Iu("444444882662728899999999999222222222222222222222222222222222222222222222222999999999999999999999444444444464422282222222222222222222222222222222222\
2222222222222222222222222222222222222222222222222222222222222222222999999949999999229989999223333333333"),ul=Object.create(null),Ct=[];for(let n of["()","[]","{}"]){let e=n.charCodeAt(0),t=n.charCodeAt(
1);ul[e]=t,ul[t]=-e}function Bu(n){return n<=247?Fg[n]:1424<=n&&n<=1524?2:1536<=n&&n<=1785?Vg[n-1536]:1774<=n&&n<=2220?4:8192<=n&&n<=8204?256:64336<=n&&n<=65023?4:1}var Hg=/[\u0590-\u05f4\u0600-\u06ff\u0700-\u08ac\ufb50-\ufdff]/,
it=class{get dir(){return this.level%2?Ql:ei}constructor(e,t,i){this.from=e,this.to=t,this.level=i}side(e,t){return this.dir==t==e?this.to:this.from}forward(e,t){return e==(this.dir==t)}static find(e,t,i,r){
let s=-1;for(let o=0;o<e.length;o++){let l=e[o];if(l.from<=t&&l.to>=t){if(l.level==i)return o;(s<0||(r!=0?r<0?l.from<t:l.to>t:e[s].level>l.level))&&(s=o)}}if(s<0)throw new RangeError("Index out of ran\
ge");return s}};function Fu(n,e){if(n.length!=e.length)return!1;for(let t=0;t<n.length;t++){let i=n[t],r=e[t];if(i.from!=r.from||i.to!=r.to||i.direction!=r.direction||!Fu(i.inner,r.inner))return!1}return!0}
var ue=[];function Wg(n,e,t,i,r){for(let s=0;s<=i.length;s++){let o=s?i[s-1].to:e,l=s<i.length?i[s].from:t,a=s?256:r;for(let h=o,c=a,f=a;h<l;h++){let d=Bu(n.charCodeAt(h));d==512?d=c:d==8&&f==4&&(d=16),
ue[h]=d==4?2:d,d&7&&(f=d),c=d}for(let h=o,c=a,f=a;h<l;h++){let d=ue[h];if(d==128)h<l-1&&c==ue[h+1]&&c&24?d=ue[h]=c:ue[h]=256;else if(d==64){let p=h+1;for(;p<l&&ue[p]==64;)p++;let m=h&&c==8||p<t&&ue[p]==
8?f==1?1:8:256;for(let g=h;g<p;g++)ue[g]=m;h=p-1}else d==8&&f==1&&(ue[h]=1);c=d,d&7&&(f=d)}}}function $g(n,e,t,i,r){let s=r==1?2:1;for(let o=0,l=0,a=0;o<=i.length;o++){let h=o?i[o-1].to:e,c=o<i.length?
i[o].from:t;for(let f=h,d,p,m;f<c;f++)if(p=ul[d=n.charCodeAt(f)])if(p<0){for(let g=l-3;g>=0;g-=3)if(Ct[g+1]==-p){let v=Ct[g+2],w=v&2?r:v&4?v&1?s:r:0;w&&(ue[f]=ue[Ct[g]]=w),l=g;break}}else{if(Ct.length==
189)break;Ct[l++]=f,Ct[l++]=d,Ct[l++]=a}else if((m=ue[f])==2||m==1){let g=m==r;a=g?0:1;for(let v=l-3;v>=0;v-=3){let w=Ct[v+2];if(w&2)break;if(g)Ct[v+2]|=2;else{if(w&4)break;Ct[v+2]|=4}}}}}function jg(n,e,t,i){
for(let r=0,s=i;r<=t.length;r++){let o=r?t[r-1].to:n,l=r<t.length?t[r].from:e;for(let a=o;a<l;){let h=ue[a];if(h==256){let c=a+1;for(;;)if(c==l){if(r==t.length)break;c=t[r++].to,l=r<t.length?t[r].from:
e}else if(ue[c]==256)c++;else break;let f=s==1,d=(c<e?ue[c]:i)==1,p=f==d?f?1:2:i;for(let m=c,g=r,v=g?t[g-1].to:n;m>a;)m==v&&(m=t[--g].from,v=g?t[g-1].to:n),ue[--m]=p;a=c}else s=h,a++}}}function fl(n,e,t,i,r,s,o){
let l=i%2?2:1;if(i%2==r%2)for(let a=e,h=0;a<t;){let c=!0,f=!1;if(h==s.length||a<s[h].from){let g=ue[a];g!=l&&(c=!1,f=g==16)}let d=!c&&l==1?[]:null,p=c?i:i+1,m=a;e:for(;;)if(h<s.length&&m==s[h].from){if(f)
break e;let g=s[h];if(!c)for(let v=g.to,w=h+1;;){if(v==t)break e;if(w<s.length&&s[w].from==v)v=s[w++].to;else{if(ue[v]==l)break e;break}}if(h++,d)d.push(g);else{g.from>a&&o.push(new it(a,g.from,p));let v=g.
direction==ei!=!(p%2);dl(n,v?i+1:i,r,g.inner,g.from,g.to,o),a=g.to}m=g.to}else{if(m==t||(c?ue[m]!=l:ue[m]==l))break;m++}d?fl(n,a,m,i+1,r,d,o):a<m&&o.push(new it(a,m,p)),a=m}else for(let a=t,h=s.length;a>
e;){let c=!0,f=!1;if(!h||a>s[h-1].to){let g=ue[a-1];g!=l&&(c=!1,f=g==16)}let d=!c&&l==1?[]:null,p=c?i:i+1,m=a;e:for(;;)if(h&&m==s[h-1].to){if(f)break e;let g=s[--h];if(!c)for(let v=g.from,w=h;;){if(v==
e)break e;if(w&&s[w-1].to==v)v=s[--w].from;else{if(ue[v-1]==l)break e;break}}if(d)d.push(g);else{g.to<a&&o.push(new it(g.to,a,p));let v=g.direction==ei!=!(p%2);dl(n,v?i+1:i,r,g.inner,g.from,g.to,o),a=
g.from}m=g.from}else{if(m==e||(c?ue[m-1]!=l:ue[m-1]==l))break;m--}d?fl(n,m,a,i+1,r,d,o):m<a&&o.push(new it(m,a,p)),a=m}}function dl(n,e,t,i,r,s,o){let l=e%2?2:1;Wg(n,r,s,i,l),$g(n,r,s,i,l),jg(r,s,i,l),
fl(n,r,s,e,t,i,o)}function qg(n,e,t){if(!n)return[new it(0,0,e==Ql?1:0)];if(e==ei&&!t.length&&!Hg.test(n))return Vu(n.length);if(t.length)for(;n.length>ue.length;)ue[ue.length]=256;let i=[],r=e==ei?0:
1;return dl(n,r,r,t,0,n.length,i),i}function Vu(n){return[new it(0,n,0)]}var Hu="";function zg(n,e,t,i,r){var s;if(!n.length)return null;let o=i.head-n.from,l;if(i.head==n.from&&i.assoc<0){if(!r)return null;
o=e[l=0].side(!1,t)}else if(i.head==n.to&&i.assoc>0){if(r)return null;o=e[l=e.length-1].side(!0,t)}else l=it.find(e,o,(s=i.bidiLevel)!==null&&s!==void 0?s:-1,i.assoc);let a=e[l],h=a.side(r,t);if(o==h){
let d=l+=r?1:-1;if(d<0||d>=e.length)return null;a=e[l=d],o=a.side(!r,t),h=a.side(r,t)}let c=Ce(n.text,o,a.forward(r,t));(c<a.from||c>a.to)&&(c=h),Hu=n.text.slice(Math.min(o,c),Math.max(o,c));let f=l==
(r?e.length-1:0)?null:e[l+(r?1:-1)];if(c==h){if(!f)return r?R.cursor(n.to,1):R.cursor(n.from,-1);if(f.level+(r?0:1)<a.level)return R.cursor(f.side(!r,t)+n.from,f.forward(r,t)?1:-1,f.level)}return R.cursor(
c+n.from,a.forward(r,t)?-1:1,a.level)}function Ug(n,e,t){for(let i=e;i<t;i++){let r=Bu(n.charCodeAt(i));if(r==1)return ei;if(r==2||r==4)return Ql}}var Wu=L.define(),$u=L.define(),ju=L.define(),qu=L.define(),
pl=L.define(),zu=L.define(),Uu=L.define(),Zl=L.define(),ea=L.define(),Gu=L.define({combine:n=>n.some(e=>e)}),Gg=L.define({combine:n=>n.some(e=>e)}),Ku=L.define(),Ii=class n{constructor(e,t,i,r,s,o=!1){
this.range=e,this.y=t,this.x=i,this.yMargin=r,this.xMargin=s,this.isSnapshot=o}map(e){return e.empty?this:new n(this.range.map(e),this.y,this.x,this.yMargin,this.xMargin,this.isSnapshot)}clip(e){return this.
range.to<=e.doc.length?this:new n(R.cursor(e.doc.length),this.y,this.x,this.yMargin,this.xMargin,this.isSnapshot)}},Jr=se.define({map:(n,e)=>n.map(e)}),Yu=se.define();function Ye(n,e,t){let i=n.facet(
qu);i.length?i[0](e):window.onerror&&window.onerror(String(e),t,void 0,void 0,e)||(t?console.error(t+":",e):console.error(e))}var Vt=L.define({combine:n=>n.length?n[0]:!0}),Kg=0,zn=L.define({combine(n){
return n.filter((e,t)=>{for(let i=0;i<t;i++)if(n[i].plugin==e.plugin)return!1;return!0})}}),ze=class n{constructor(e,t,i,r,s){this.id=e,this.create=t,this.domEventHandlers=i,this.domEventObservers=r,this.
baseExtensions=s(this),this.extension=this.baseExtensions.concat(zn.of({plugin:this,arg:void 0}))}of(e){return this.baseExtensions.concat(zn.of({plugin:this,arg:e}))}static define(e,t){let{eventHandlers:i,
eventObservers:r,provide:s,decorations:o}=t||{};return new n(Kg++,e,i,r,l=>{let a=[];return o&&a.push(As.of(h=>{let c=h.plugin(l);return c?o(c):J.none})),s&&a.push(s(l)),a})}static fromClass(e,t){return n.
define((i,r)=>new e(i,r),t)}},Bi=class{constructor(e){this.spec=e,this.mustUpdate=null,this.value=null}get plugin(){return this.spec&&this.spec.plugin}update(e){if(this.value){if(this.mustUpdate){let t=this.
mustUpdate;if(this.mustUpdate=null,this.value.update)try{this.value.update(t)}catch(i){if(Ye(t.state,i,"CodeMirror plugin crashed"),this.value.destroy)try{this.value.destroy()}catch{}this.deactivate()}}}else if(this.
spec)try{this.value=this.spec.plugin.create(e,this.spec.arg)}catch(t){Ye(e.state,t,"CodeMirror plugin crashed"),this.deactivate()}return this}destroy(e){var t;if(!((t=this.value)===null||t===void 0)&&
t.destroy)try{this.value.destroy()}catch(i){Ye(e.state,i,"CodeMirror plugin crashed")}}deactivate(){this.spec=this.value=null}},Xu=L.define(),ta=L.define(),As=L.define(),Ju=L.define(),na=L.define(),Ui=L.
define(),Qu=L.define();function Qc(n,e){let t=n.state.facet(Qu);if(!t.length)return t;let i=t.map(s=>s instanceof Function?s(n):s),r=[];return ae.spans(i,e.from,e.to,{point(){},span(s,o,l,a){let h=s-e.
from,c=o-e.from,f=r;for(let d=l.length-1;d>=0;d--,a--){let p=l[d].spec.bidiIsolate,m;if(a>0&&f.length&&(m=f[f.length-1]).to==h&&m.direction==p)m.to=c,f=m.inner;else{let g={from:h,to:c,direction:p,inner:[]};
f.push(g),f=g.inner}}}}),Zu(e.text,r)}function Zu(n,e){for(let t of e){if(t.direction==null){for(let i=t.from,r=0;i<t.to;r++){let s=r<t.inner.length?t.inner[r]:null,o=Ug(n,i,s?s.from:t.to);if(o!=null){
t.direction=o;break}if(!s)break;i=s.to}t.direction==null&&(t.direction=pe.LTR)}Zu(n,t.inner)}return e}var ef=L.define(),tf=L.define();function ia(n){let e=[];for(let t of n.state.facet(tf)){let i=t(n);
i&&e.push(i)}for(let t of n.state.facet(ef)){let i=t(n);if(i){let{win:r}=n,s=0,o=r.innerWidth,l=0,a=r.innerHeight;if(n.viewState.scrollParent){let c=n.viewState.scrollParent.getBoundingClientRect();s=
Math.max(c.left,s),o=Math.min(c.right,o),l=Math.max(c.top,l),a=Math.min(c.bottom,a)}let h={elt:n.dom};i.left!=null&&(h.left=s+i.left),i.right!=null&&(h.right=o-i.right),i.top!=null&&(h.top=l+i.top),i.
bottom!=null&&(h.bottom=a-i.bottom),e.push(h)}}return e}var Mi=L.define(),ct=class n{constructor(e,t,i,r){this.fromA=e,this.toA=t,this.fromB=i,this.toB=r}join(e){return new n(Math.min(this.fromA,e.fromA),
Math.max(this.toA,e.toA),Math.min(this.fromB,e.fromB),Math.max(this.toB,e.toB))}addToSet(e){let t=e.length,i=this;for(;t>0;t--){let r=e[t-1];if(!(r.fromA>i.toA)){if(r.toA<i.fromA)break;i=i.join(r),e.splice(
t-1,1)}}return e.splice(t,0,i),e}static extendWithRanges(e,t){if(t.length==0)return e;let i=[];for(let r=0,s=0,o=0;;){let l=r<e.length?e[r].fromB:1e9,a=s<t.length?t[s]:1e9,h=Math.min(l,a);if(h==1e9)break;
let c=h+o,f=h,d=c;for(;;)if(s<t.length&&t[s]<=f){let p=t[s+1];s+=2,f=Math.max(f,p);for(let m=r;m<e.length&&e[m].fromB<=f;m++)o=e[m].toA-e[m].toB;d=Math.max(d,p+o)}else if(r<e.length&&e[r].fromB<=f){let p=e[r++];
f=Math.max(f,p.toB),d=Math.max(d,p.toA),o=p.toA-p.toB}else break;i.push(new n(c,d,h,f))}return i}},hs=class n{constructor(e,t,i){this.view=e,this.state=t,this.transactions=i,this.flags=0,this.startState=
e.state,this.changes=Fe.empty(this.startState.doc.length);for(let s of i)this.changes=this.changes.compose(s.changes);let r=[];this.changes.iterChangedRanges((s,o,l,a)=>r.push(new ct(s,o,l,a))),this.changedRanges=
r}static create(e,t,i){return new n(e,t,i)}get viewportChanged(){return(this.flags&4)>0}get viewportMoved(){return(this.flags&8)>0}get heightChanged(){return(this.flags&2)>0}get geometryChanged(){return this.
docChanged||(this.flags&18)>0}get focusChanged(){return(this.flags&1)>0}get docChanged(){return!this.changes.empty}get selectionSet(){return this.transactions.some(e=>e.selection)}get empty(){return this.
flags==0&&this.transactions.length==0}},Yg=[],be=class{constructor(e,t,i=0){this.dom=e,this.length=t,this.flags=i,this.parent=null,e.cmTile=this}get breakAfter(){return this.flags&1}get children(){return Yg}isWidget(){
return!1}get isHidden(){return!1}isComposite(){return!1}isLine(){return!1}isText(){return!1}isBlock(){return!1}get domAttrs(){return null}sync(e){if(this.flags|=2,this.flags&4){this.flags&=-5;let t=this.
domAttrs;t&&Mg(this.dom,t)}}toString(){return this.constructor.name+(this.children.length?`(${this.children})`:"")+(this.breakAfter?"#":"")}destroy(){this.parent=null}setDOM(e){this.dom=e,e.cmTile=this}get posAtStart(){
return this.parent?this.parent.posBefore(this):0}get posAtEnd(){return this.posAtStart+this.length}posBefore(e,t=this.posAtStart){let i=t;for(let r of this.children){if(r==e)return i;i+=r.length+r.breakAfter}
throw new RangeError("Invalid child in posBefore")}posAfter(e){return this.posBefore(e)+e.length}covers(e){return!0}coordsIn(e,t,i){return null}domPosFor(e,t){let i=tn(this.dom),r=this.length?e>0:t>0;
return new _t(this.parent.dom,i+(r?1:0),e==0||e==this.length)}markDirty(e){this.flags&=-3,e&&(this.flags|=4),this.parent&&this.parent.flags&2&&this.parent.markDirty(!1)}get overrideDOMText(){return null}get root(){
for(let e=this;e;e=e.parent)if(e instanceof ni)return e;return null}static get(e){return e.cmTile}},ti=class extends be{constructor(e){super(e,0),this._children=[]}isComposite(){return!0}get children(){
return this._children}get lastChild(){return this.children.length?this.children[this.children.length-1]:null}append(e){this.children.push(e),e.parent=this}sync(e){if(this.flags&2)return;super.sync(e);
let t=this.dom,i=null,r,s=e?.node==t?e:null,o=0;for(let l of this.children){if(l.sync(e),o+=l.length+l.breakAfter,r=i?i.nextSibling:t.firstChild,s&&r!=l.dom&&(s.written=!0),l.dom.parentNode==t)for(;r&&
r!=l.dom;)r=Zc(r);else t.insertBefore(l.dom,r);i=l.dom}for(r=i?i.nextSibling:t.firstChild,s&&r&&(s.written=!0);r;)r=Zc(r);this.length=o}};function Zc(n){let e=n.nextSibling;return n.parentNode.removeChild(
n),e}var ni=class extends ti{constructor(e,t){super(t),this.view=e}owns(e){for(;e;e=e.parent)if(e==this)return!0;return!1}isBlock(){return!0}nearest(e){for(;;){if(!e)return null;let t=be.get(e);if(t&&
this.owns(t))return t;e=e.parentNode}}blockTiles(e){for(let t=[],i=this,r=0,s=0;;)if(r==i.children.length){if(!t.length)return;i=i.parent,i.breakAfter&&s++,r=t.pop()}else{let o=i.children[r++];if(o instanceof
Ht)t.push(r),i=o,r=0;else{let l=s+o.length,a=e(o,s);if(a!==void 0)return a;s=l+o.breakAfter}}}resolveBlock(e,t){let i,r=-1,s,o=-1;if(this.blockTiles((l,a)=>{let h=a+l.length;if(e>=a&&e<=h){if(l.isWidget()&&
t>=-1&&t<=1){if(l.flags&32)return!0;l.flags&16&&(i=void 0)}(a<e||e==h&&(t<-1?l.length:l.covers(1)))&&(!i||!l.isWidget()&&i.isWidget())&&(i=l,r=e-a),(h>e||e==a&&(t>1?l.length:l.covers(-1)))&&(!s||!l.isWidget()&&
s.isWidget())&&(s=l,o=e-a)}}),!i&&!s)throw new Error("No tile at position "+e);return i&&t<0||!s?{tile:i,offset:r}:{tile:s,offset:o}}},Ht=class n extends ti{constructor(e,t,i){super(e),this.wrapper=t,
this._attrs=i?Es(this.wrapper.attributes,{class:"cm-wrapper-partial-top"}):this.wrapper.attributes}isBlock(){return!0}covers(e){return this.children.length?e<0?this.children[0].covers(-1):this.lastChild.
covers(1):!1}get domAttrs(){return this._attrs}static of(e,t,i){let r=new n(i||document.createElement(e.tagName),e,t);return i||(r.flags|=4),r}},ii=class n extends ti{constructor(e,t){super(e),this.attrs=
t}isLine(){return!0}static start(e,t,i){let r=new n(t||document.createElement("div"),e);return(!t||!i)&&(r.flags|=4),r}get domAttrs(){return this.attrs}resolveInline(e,t,i=!1){let r=null,s=-1,o=null,l=-1;
function a(c,f){for(let d=0,p=0;d<c.children.length&&p<=f;d++){let m=c.children[d],g=p+m.length;g>=f&&(m.isComposite()?a(m,f-p):(!o||i&&o.isHidden&&(t>0&&!(o.flags&32)||i&&Jg(o,m)))&&(g>f||m.flags&32&&
t<=1)?(o=m,l=f-p):(p<f||m.flags&16&&!(i&&m.isHidden)&&t>=-1)&&(r=m,s=f-p)),p=g}}a(this,e);let h=(t<0?r:o)||r||o;return h?{tile:h,offset:h==r?s:l}:null}coordsIn(e,t,i){let r=this.resolveInline(e,t,!0);
return r?r.tile.coordsIn(Math.max(0,r.offset),t,i):Xg(this)}domIn(e,t){let i=this.resolveInline(e,t);if(i){let{tile:r,offset:s}=i;if(this.dom.contains(r.dom))return r.isText()?new _t(r.dom,Math.min(r.
dom.nodeValue.length,s)):r.domPosFor(s,r.flags&16?1:r.flags&32?-1:t);let o=i.tile.parent,l=!1;for(let a of o.children){if(l)return new _t(a.dom,0);a==i.tile&&(l=!0)}}return new _t(this.dom,0)}};function Xg(n){
let e=n.dom.lastChild;if(!e)return n.dom.getBoundingClientRect();let t=Pi(e);return t[t.length-1]||null}function Jg(n,e){let t=n.coordsIn(0,1),i=e.coordsIn(0,1);return t&&i&&i.top<t.bottom}var je=class n extends ti{constructor(e,t){
super(e),this.mark=t}get domAttrs(){return this.mark.attrs}static of(e,t){let i=new n(t||document.createElement(e.tagName),e);return t||(i.flags|=4),i}},xn=class n extends be{constructor(e,t){super(e,
t.length),this.text=t}sync(e){this.flags&2||(super.sync(e),this.dom.nodeValue!=this.text&&(e&&e.node==this.dom&&(e.written=!0),this.dom.nodeValue=this.text))}isText(){return!0}toString(){return JSON.stringify(
this.text)}coordsIn(e,t,i){let r=this.dom.nodeValue.length;e>r&&(e=r);let s=e,o=e,l=0;e==0&&t<0||e==r&&t>=0?M.chrome||M.gecko||(e?(s--,l=1):o<r&&(o++,l=-1)):t<0?s--:o<r&&o++;let a=zi(this.dom,s,o).getClientRects();
if(!a.length)return null;let h=a[(l?l<0:t>=0)?0:a.length-1];return M.safari&&!l&&h.width==0&&(h=Array.prototype.find.call(a,c=>c.width)||h),i==null?h:qi(h,(l?l>0:t<0)==i)}static of(e,t){let i=new n(t||
document.createTextNode(e),e);return t||(i.flags|=2),i}},Sn=class n extends be{constructor(e,t,i,r){super(e,t,r),this.widget=i}isWidget(){return!0}get isHidden(){return this.widget.isHidden}covers(e){
return this.flags&48?!1:(this.flags&(e<0?64:128))>0}coordsIn(e,t){return this.coordsInWidget(e,t,!1)}coordsInWidget(e,t,i){let r=this.widget.coordsAt(this.dom,e,t);if(r)return r;if(i)return qi(this.dom.
getBoundingClientRect(),this.length?e==0:t<=0);{let s=this.dom.getClientRects(),o=null;if(!s.length)return null;let l=this.flags&16?!0:this.flags&32?!1:e>0;for(let a=l?s.length-1:0;o=s[a],!(e>0?a==0:a==
s.length-1||o.top<o.bottom);a+=l?-1:1);return qi(o,!l)}}get overrideDOMText(){if(!this.length)return Z.empty;let{root:e}=this;if(!e)return Z.empty;let t=this.posAtStart;return e.view.state.doc.slice(t,
t+this.length)}destroy(){super.destroy(),this.widget.destroy(this.dom)}static of(e,t,i,r,s){return s||(s=e.toDOM(t),e.editable||(s.contentEditable="false")),new n(s,i,e,r)}},ri=class extends be{constructor(e){
let t=document.createElement("img");t.className="cm-widgetBuffer",t.setAttribute("aria-hidden","true"),super(t,0,e)}get isHidden(){return!0}get overrideDOMText(){return Z.empty}coordsIn(e,t,i){let r=this.
dom.getBoundingClientRect();return i==null?r:qi(r,t>0==i)}},ml=class{constructor(e){this.index=0,this.beforeBreak=!1,this.parents=[],this.tile=e}advance(e,t,i){let{tile:r,index:s,beforeBreak:o,parents:l}=this;
for(;e||t>0;)if(r.isComposite())if(o){if(!e)break;i&&i.break(),e--,o=!1}else if(s==r.children.length){if(!e&&!l.length)break;i&&i.leave(r),o=!!r.breakAfter,{tile:r,index:s}=l.pop(),s++}else{let a=r.children[s],
h=a.breakAfter;(t>0?a.length<=e:a.length<e)&&(!i||i.skip(a,0,a.length)!==!1||!a.isComposite)?(o=!!h,s++,e-=a.length):(l.push({tile:r,index:s}),r=a,s=0,i&&a.isComposite()&&i.enter(a))}else{let a=r.length;
if(s<a&&e){let h=Math.min(e,a-s);i&&i.skip(r,s,s+h),e-=h,s+=h}if(s==a)o=!!r.breakAfter,{tile:r,index:s}=l.pop(),s++;else if(!e)break}return this.tile=r,this.index=s,this.beforeBreak=o,this}get root(){
return this.parents.length?this.parents[0].tile:this.tile}},gl=class{constructor(e,t,i,r){this.from=e,this.to=t,this.wrapper=i,this.rank=r}},vl=class{constructor(e,t,i){this.cache=e,this.root=t,this.blockWrappers=
i,this.curLine=null,this.lastBlock=null,this.afterWidget=null,this.pos=0,this.wrappers=[],this.wrapperPos=0,this.lastGapEnd=0}addText(e,t,i,r){var s;this.flushBuffer();let o=this.ensureMarks(t,i),l=o.
lastChild;if(l&&l.isText()&&!(l.flags&8)&&l.length+e.length<512){this.cache.reused.set(l,2);let a=o.children[o.children.length-1]=new xn(l.dom,l.text+e);a.parent=o}else o.append(r||xn.of(e,(s=this.cache.
find(xn))===null||s===void 0?void 0:s.dom));this.pos+=e.length,this.afterWidget=null}addComposition(e,t){let i=this.curLine;i.dom!=t.line.dom&&(i.setDOM(this.cache.reused.has(t.line)?Qo(t.line.dom):t.
line.dom),this.cache.reused.set(t.line,2));let r=i;for(let l=t.marks.length-1;l>=0;l--){let a=t.marks[l],h=r.lastChild;if(h instanceof je&&h.mark.eq(a.mark))h.dom!=a.dom&&h.setDOM(Qo(a.dom)),r=h;else{
let{dom:c}=a;this.cache.reused.get(a)&&be.get(a.dom)&&(c=Qo(a.dom));let f=je.of(a.mark,c);r.append(f),r=f}this.cache.reused.set(a,2)}let s=be.get(e.text);s&&this.cache.reused.set(s,2);let o=new xn(e.text,
e.text.nodeValue);o.flags|=8,this.pos=e.range.toB,r.append(o)}addInlineWidget(e,t,i){let r=this.afterWidget&&e.flags&48&&(this.afterWidget.flags&48)==(e.flags&48);r||this.flushBuffer();let s=this.ensureMarks(
t,i);!r&&!(e.flags&16)&&s.append(this.getBuffer(1)),s.append(e),this.pos+=e.length,this.afterWidget=e}addMark(e,t,i){this.flushBuffer(),this.ensureMarks(t,i).append(e),this.pos+=e.length,this.afterWidget=
null}addBlockWidget(e){this.getBlockPos().append(e),this.pos+=e.length,e.widget instanceof Qn&&(this.lastGapEnd=this.pos),this.lastBlock=e,this.endLine()}continueWidget(e){let t=this.afterWidget||this.
lastBlock;t.length+=e,this.pos+=e}addLineStart(e,t){var i;e||(e=nf);let r=ii.start(e,t||((i=this.cache.find(ii))===null||i===void 0?void 0:i.dom),!!t);this.getBlockPos().append(this.lastBlock=this.curLine=
r)}addLine(e){this.getBlockPos().append(e),this.pos+=e.length,this.lastBlock=e,this.endLine()}addBreak(){this.lastBlock.flags|=1,this.endLine(),this.pos++}addLineStartIfNotCovered(e){this.blockPosCovered()||
this.addLineStart(e)}ensureLine(e){this.curLine||this.addLineStart(e)}ensureMarks(e,t){var i;let r=this.curLine;for(let s=e.length-1;s>=0;s--){let o=e[s],l;if(t>0&&(l=r.lastChild)&&l instanceof je&&l.
mark.eq(o))r=l,t--;else{let a=je.of(o,(i=this.cache.find(je,h=>h.mark.eq(o)))===null||i===void 0?void 0:i.dom);r.append(a),r=a,t=0}}return r}endLine(){if(this.curLine){this.flushBuffer();let e=this.curLine.
lastChild;(!e||!eu(this.curLine,!1)||e.dom.nodeName!="BR"&&e.isWidget()&&!(M.ios&&eu(this.curLine,!0)))&&this.curLine.append(this.cache.findWidget(Zo,0,32)||new Sn(Zo.toDOM(),0,Zo,32)),this.curLine=this.
afterWidget=null}}updateBlockWrappers(){this.wrapperPos>this.pos+1e4&&(this.blockWrappers.goto(this.pos),this.wrappers.length=0);for(let e=this.wrappers.length-1;e>=0;e--)this.wrappers[e].to<this.pos&&
this.wrappers.splice(e,1);for(let e=this.blockWrappers;e.value&&e.from<=this.pos;e.next())if(e.to>=this.pos){let t=e.rank*102+e.value.rank,i=new gl(e.from,e.to,e.value,t),r=this.wrappers.length;for(;r>
0&&(this.wrappers[r-1].rank-i.rank||this.wrappers[r-1].to-i.to)<0;)r--;this.wrappers.splice(r,0,i)}this.wrapperPos=this.pos}getBlockPos(){var e;this.updateBlockWrappers();let t=this.root;for(let i of this.
wrappers){let r=t.lastChild;if(i.from<this.pos&&r instanceof Ht&&r.wrapper.eq(i.wrapper))t=r;else{let s=Ht.of(i.wrapper,i.from<this.lastGapEnd,(e=this.cache.find(Ht,o=>o.wrapper.eq(i.wrapper)))===null||
e===void 0?void 0:e.dom);t.append(s),t=s}}return t}blockPosCovered(){let e=this.lastBlock;return e!=null&&!e.breakAfter&&(!e.isWidget()||(e.flags&160)>0)}getBuffer(e){let t=2|(e<0?16:32),i=this.cache.
find(ri,void 0,1);return i&&(i.flags=t),i||new ri(t)}flushBuffer(){this.afterWidget&&!(this.afterWidget.flags&32)&&(this.afterWidget.parent.append(this.getBuffer(-1)),this.afterWidget=null)}},wl=class{constructor(e){
this.skipCount=0,this.text="",this.textOff=0,this.cursor=e.iter()}skip(e){this.textOff+e<=this.text.length?this.textOff+=e:(this.skipCount+=e-(this.text.length-this.textOff),this.text="",this.textOff=
0)}next(e){if(this.textOff==this.text.length){let{value:r,lineBreak:s,done:o}=this.cursor.next(this.skipCount);if(this.skipCount=0,o)throw new Error("Ran out of text content when drawing inline views");
this.text=r;let l=this.textOff=Math.min(e,r.length);return s?null:r.slice(0,l)}let t=Math.min(this.text.length,this.textOff+e),i=this.text.slice(this.textOff,t);return this.textOff=t,i}},cs=[Sn,ii,xn,
je,ri,Ht,ni];for(let n=0;n<cs.length;n++)cs[n].bucket=n;var yl=class{constructor(e){this.view=e,this.buckets=cs.map(()=>[]),this.index=cs.map(()=>0),this.reused=new Map,this.dir=1}add(e){let t=e.constructor.
bucket,i=this.buckets[t];i.length<6?i.push(e):i[this.index[t]=(this.index[t]+1)%6]=e}find(e,t,i=2){let r=e.bucket,s=this.buckets[r],o=this.index[r],[l,a,h]=this.dir>0?[0,s.length,1]:[s.length-1,-1,-1];
for(let c=l;c!=a;c+=h){let f=(c+o)%s.length,d=s[f];if((!t||t(d))&&!this.reused.has(d))return s.splice(f,1),f<o&&this.index[r]--,this.reused.set(d,i),d}return null}findWidget(e,t,i){let r=this.buckets[0];
if(r.length)for(let s=0,o=0;;s++){if(s==r.length){if(o)return null;o=1,s=0}let l=r[s];if(!this.reused.has(l)&&(o==0?l.widget.compare(e):l.widget.constructor==e.constructor&&e.updateDOM(l.dom,this.view,
l.widget)))return r.splice(s,1),s<this.index[0]&&this.index[0]--,l.widget==e&&l.length==t&&(l.flags&497)==i?(this.reused.set(l,1),l):(this.reused.set(l,2),new Sn(l.dom,t,e,l.flags&-498|i))}}reuse(e){return this.
reused.set(e,1),e}maybeReuse(e,t=2){if(!this.reused.has(e))return this.reused.set(e,t),e.dom}clear(){for(let e=0;e<this.buckets.length;e++)this.buckets[e].length=this.index[e]=0}},bl=class{constructor(e,t,i,r,s){
this.view=e,this.decorations=r,this.disallowBlockEffectsFor=s,this.openWidget=!1,this.openMarks=0,this.cache=new yl(e),this.text=new wl(e.state.doc),this.builder=new vl(this.cache,new ni(e,e.contentDOM),
ae.iter(i)),this.cache.reused.set(t,2),this.old=new ml(t),this.reuseWalker={skip:(o,l,a)=>{if(this.cache.add(o),o.isComposite())return!1},enter:o=>this.cache.add(o),leave:()=>{},break:()=>{}}}run(e,t){
let i=t&&this.getCompositionContext(t.text);for(let r=0,s=0,o=0;;){let l=o<e.length?e[o++]:null,a=l?l.fromA:this.old.root.length;if(a>r){let h=a-r;this.cache.dir=-1,this.preserve(h,!o,!l),this.cache.dir=
1,r=a,s+=h}if(!l)break;t&&l.fromA<=t.range.fromA&&l.toA>=t.range.toA?(this.forward(l.fromA,t.range.fromA,t.range.fromA<t.range.toA?1:-1),this.emit(s,t.range.fromB),this.builder.flushBuffer(),this.cache.
clear(),this.builder.addComposition(t,i),this.text.skip(t.range.toB-t.range.fromB),this.forward(t.range.fromA,l.toA),this.emit(t.range.toB,l.toB)):(this.forward(l.fromA,l.toA),this.emit(s,l.toB)),s=l.
toB,r=l.toA}return this.builder.curLine&&this.builder.endLine(),this.builder.root}preserve(e,t,i){let r=ev(this.old),s=this.openMarks;this.old.advance(e,i?1:-1,{skip:(o,l,a)=>{if(o.isWidget())if(this.
openWidget)this.builder.continueWidget(a-l);else{let h=a>0||l<o.length?Sn.of(o.widget,this.view,a-l,o.flags&496,this.cache.maybeReuse(o)):this.cache.reuse(o);h.flags&256?(h.flags&=-2,this.builder.addBlockWidget(
h)):(this.builder.ensureLine(null),this.builder.addInlineWidget(h,r,s),s=r.length)}else if(o.isText())this.builder.ensureLine(null),!l&&a==o.length&&!this.cache.reused.has(o)?this.builder.addText(o.text,
r,s,this.cache.reuse(o)):(this.cache.add(o),this.builder.addText(o.text.slice(l,a),r,s)),s=r.length;else if(o.isLine())o.flags&=-2,this.cache.reused.set(o,1),this.builder.addLine(o);else if(o instanceof
ri)this.cache.add(o);else if(o instanceof je)this.builder.ensureLine(null),this.builder.addMark(o,r,s),this.cache.reused.set(o,1),s=r.length;else return!1;this.openWidget=!1},enter:o=>{o.isLine()?this.
builder.addLineStart(o.attrs,this.cache.maybeReuse(o)):(this.cache.add(o),o instanceof je&&r.unshift(o.mark)),this.openWidget=!1},leave:o=>{o.isLine()?r.length&&(r.length=s=0):o instanceof je&&(r.shift(),
s=Math.min(s,r.length))},break:()=>{this.builder.addBreak(),this.openWidget=!1}}),this.text.skip(e)}emit(e,t){let i=null,r=this.builder,s=-1,o=ae.spans(this.decorations,e,t,{point:(l,a,h,c,f,d)=>{if(h instanceof
kn){if(this.disallowBlockEffectsFor[d]){if(h.block)throw new RangeError("Block decorations may not be specified via plugins");if(a>this.view.state.doc.lineAt(l).to)throw new RangeError("Decorations th\
at replace line breaks may not be specified via plugins")}if(s=c.length,f>c.length)r.continueWidget(a-l);else{let p=h.widget||(h.block?nn.block:nn.inline),m=Qg(h),g=this.cache.findWidget(p,a-l,m)||Sn.
of(p,this.view,a-l,m);h.block?(h.startSide>0&&r.addLineStartIfNotCovered(i),r.addBlockWidget(g)):(r.ensureLine(i),r.addInlineWidget(g,c,f))}i=null}else i=Zg(i,h);a>l&&this.text.skip(a-l)},span:(l,a,h,c)=>{
for(let f=l;f<a;){let d=this.text.next(Math.min(512,a-f));d==null?(r.addLineStartIfNotCovered(i),r.addBreak(),f++):(r.ensureLine(i),r.addText(d,h,f==l?c:h.length),f+=d.length),i=null}s=h.length}});s>-1&&
(this.openWidget=o>s),this.openWidget||r.addLineStartIfNotCovered(i),this.openMarks=o}forward(e,t,i=1){t-e<=10?this.old.advance(t-e,i,this.reuseWalker):(this.old.advance(5,-1,this.reuseWalker),this.old.
advance(t-e-10,-1),this.old.advance(5,i,this.reuseWalker))}getCompositionContext(e){let t=[],i=null;for(let r=e.parentNode;;r=r.parentNode){let s=be.get(r);if(r==this.view.contentDOM)break;s instanceof
je?t.push(s):s?.isLine()?i=s:s instanceof Ht||(r.nodeName=="DIV"&&!i?i=new ii(r,nf):i||t.push(je.of(new Wi({tagName:r.nodeName.toLowerCase(),attributes:Ng(r)}),r)))}return i?{line:i,marks:t}:null}};function eu(n,e){
let t=i=>{for(let r of i.children)if((e?r.isText():r.length)||t(r))return!0;return!1};return t(n)}function Qg(n){let e=n.isReplace?(n.startSide<0?64:0)|(n.endSide>0?128:0):n.startSide>0?32:16;return n.
block&&(e|=256),e}var nf={class:"cm-line"};function Zg(n,e){let t=e.spec.attributes,i=e.spec.class;return!t&&!i||(n||(n={class:"cm-line"}),t&&Es(t,n),i&&(n.class+=" "+i)),n}function ev(n){let e=[];for(let t=n.
parents.length;t>1;t--){let i=t==n.parents.length?n.tile:n.parents[t].tile;i instanceof je&&e.push(i.mark)}return e}function Qo(n){let e=be.get(n);return e&&e.setDOM(n.cloneNode()),n}var nn=class extends Ot{constructor(e){
super(),this.tag=e}eq(e){return e.tag==this.tag}toDOM(){return document.createElement(this.tag)}updateDOM(e){return e.nodeName.toLowerCase()==this.tag}get isHidden(){return!0}};nn.inline=new nn("span");
nn.block=new nn("div");var Zo=new class extends Ot{toDOM(){return document.createElement("br")}get isHidden(){return!0}get editable(){return!0}},Qn=class extends Ot{constructor(e){super(),this.height=
e}toDOM(){let e=document.createElement("div");return e.className="cm-gap",this.updateDOM(e),e}eq(e){return e.height==this.height}updateDOM(e){return e.style.height=this.height+"px",!0}get editable(){return!0}get estimatedHeight(){
return this.height}ignoreEvent(){return!1}},us=class{constructor(e){this.view=e,this.decorations=[],this.blockWrappers=[],this.dynamicDecorationMap=[!1],this.domChanged=null,this.hasComposition=null,this.
editContextFormatting=J.none,this.lastCompositionAfterCursor=!1,this.minWidth=0,this.minWidthFrom=0,this.minWidthTo=0,this.impreciseAnchor=null,this.impreciseHead=null,this.forceSelection=!1,this.lastUpdate=
Date.now(),this.updateDeco(),this.tile=new ni(e,e.contentDOM),this.updateInner([new ct(0,0,0,e.state.doc.length)],null)}update(e){var t;let i=e.changedRanges;this.minWidth>0&&i.length&&(i.every(({fromA:c,
toA:f})=>f<this.minWidthFrom||c>this.minWidthTo)?(this.minWidthFrom=e.changes.mapPos(this.minWidthFrom,1),this.minWidthTo=e.changes.mapPos(this.minWidthTo,1)):this.minWidth=this.minWidthFrom=this.minWidthTo=
0),this.updateEditContextFormatting(e);let r=-1;this.view.inputState.composing>=0&&!this.view.observer.editContext&&(!((t=this.domChanged)===null||t===void 0)&&t.newSel?r=this.domChanged.newSel.head:!av(
e.changes,this.hasComposition)&&!e.selectionSet&&(r=e.state.selection.main.head));let s=r>-1?nv(this.view,e.changes,r):null;if(this.domChanged=null,this.hasComposition){let{from:c,to:f}=this.hasComposition;
i=new ct(c,f,e.changes.mapPos(c,-1),e.changes.mapPos(f,1)).addToSet(i.slice())}this.hasComposition=s?{from:s.range.fromB,to:s.range.toB}:null,(M.ie||M.chrome)&&!s&&e&&e.state.doc.lines!=e.startState.doc.
lines&&(this.forceSelection=!0);let o=this.decorations,l=this.blockWrappers;this.updateDeco();let a=sv(o,this.decorations,e.changes);a.length&&(i=ct.extendWithRanges(i,a));let h=ov(l,this.blockWrappers,
e.changes);return h.length&&(i=ct.extendWithRanges(i,h)),s&&!i.some(c=>c.fromA<=s.range.fromA&&c.toA>=s.range.toA)&&(i=s.range.addToSet(i.slice())),this.tile.flags&2&&i.length==0?!1:(this.updateInner(
i,s),e.transactions.length&&(this.lastUpdate=Date.now()),!0)}updateInner(e,t){this.view.viewState.setMustMeasure();let{observer:i}=this.view;i.ignore(()=>{if(t||e.length){let o=this.tile,l=new bl(this.
view,o,this.blockWrappers,this.decorations,this.dynamicDecorationMap);t&&be.get(t.text)&&l.cache.reused.set(be.get(t.text),2),this.tile=l.run(e,t),xl(o,l.cache.reused)}this.tile.dom.style.height=this.
view.viewState.contentHeight/this.view.scaleY+"px",this.tile.dom.style.flexBasis=this.minWidth?this.minWidth+"px":"";let s=M.chrome||M.ios?{node:i.selectionRange.focusNode,written:!1}:void 0;this.tile.
sync(s),s&&(s.written||i.selectionRange.focusNode!=s.node||!this.tile.dom.contains(s.node))&&(this.forceSelection=!0),this.tile.dom.style.height=""});let r=[];if(this.view.viewport.from||this.view.viewport.
to<this.view.state.doc.length)for(let s of this.tile.children)s.isWidget()&&s.widget instanceof Qn&&r.push(s.dom);i.updateGaps(r)}updateEditContextFormatting(e){this.editContextFormatting=this.editContextFormatting.
map(e.changes);for(let t of e.transactions)for(let i of t.effects)i.is(Yu)&&(this.editContextFormatting=i.value)}updateSelection(e=!1,t=!1){let{view:i}=this;(e||!i.observer.selectionRange.focusNode)&&
i.observer.readSelectionRange();let{dom:r}=this.tile,s=i.root.activeElement,o=s==r,l=!o&&!(i.state.facet(Vt)||r.tabIndex>-1)&&Di(r,i.observer.selectionRange)&&!(s&&r.contains(s));if(!(o||t||l))return;
if(i.inputState.androidSelection>-1){i.inputState.androidSelectionNeedsFlush=!0;return}let a=this.forceSelection;this.forceSelection=!1;let h=i.state.selection.main,c,f;if(h.empty?f=c=this.inlineDOMNearPos(
h.anchor,h.assoc||1):(f=this.inlineDOMNearPos(h.head,h.head==h.from?1:-1),c=this.inlineDOMNearPos(h.anchor,h.anchor==h.from?1:-1)),M.gecko&&h.empty&&!this.hasComposition&&tv(c)){let p=document.createTextNode(
"");i.observer.ignore(()=>c.node.insertBefore(p,c.node.childNodes[c.offset]||null)),c=f=new _t(p,0),a=!0}let d=i.observer.selectionRange;(a||!d.focusNode||(!Li(c.node,c.offset,d.anchorNode,d.anchorOffset)||
!Li(f.node,f.offset,d.focusNode,d.focusOffset))&&!this.suppressWidgetCursorChange(d,h))&&(i.observer.ignore(()=>{M.android&&M.chrome&&r.contains(d.focusNode)&&lv(d.focusNode,r)&&(r.blur(),r.focus({preventScroll:!0}));
let p=ji(i.root);if(p)if(h.empty){if(M.gecko){let m=iv(c.node,c.offset);if(m&&m!=3){let g=(m==1?Pu:Lu)(c.node,c.offset);g&&(c=new _t(g.node,g.offset))}}p.collapse(c.node,c.offset),h.bidiLevel!=null&&p.
caretBidiLevel!==void 0&&(p.caretBidiLevel=h.bidiLevel)}else if(p.extend){p.collapse(c.node,c.offset);try{p.extend(f.node,f.offset)}catch{}}else{let m=document.createRange();h.anchor>h.head&&([c,f]=[f,
c]),m.setEnd(f.node,f.offset),m.setStart(c.node,c.offset),p.removeAllRanges(),p.addRange(m)}l&&i.root.activeElement==r&&(r.blur(),s&&s.focus())}),i.observer.setSelectionRange(c,f)),this.impreciseAnchor=
c.precise?null:new _t(d.anchorNode,d.anchorOffset),this.impreciseHead=f.precise?null:new _t(d.focusNode,d.focusOffset)}suppressWidgetCursorChange(e,t){return this.hasComposition&&t.empty&&Li(e.focusNode,
e.focusOffset,e.anchorNode,e.anchorOffset)&&this.posFromDOM(e.focusNode,e.focusOffset)==t.head}enforceCursorAssoc(){if(this.hasComposition)return;let{view:e}=this,t=e.state.selection.main,i=ji(e.root),
{anchorNode:r,anchorOffset:s}=e.observer.selectionRange;if(!i||!t.empty||!t.assoc||!i.modify)return;let o=this.lineAt(t.head,t.assoc);if(!o)return;let l=o.posAtStart;if(t.head==l||t.head==l+o.length)return;
let a=this.coordsAt(t.head,-1),h=this.coordsAt(t.head,1);if(!a||!h||a.bottom>h.top)return;let c=this.domAtPos(t.head+t.assoc,t.assoc);i.collapse(c.node,c.offset),i.modify("move",t.assoc<0?"forward":"b\
ackward","lineboundary"),e.observer.readSelectionRange();let f=e.observer.selectionRange;e.docView.posFromDOM(f.anchorNode,f.anchorOffset)!=t.from&&i.collapse(r,s)}posFromDOM(e,t){let i=this.tile.nearest(
e);if(!i)return this.tile.dom.compareDocumentPosition(e)&2?0:this.view.state.doc.length;let r=i.posAtStart;if(i.isComposite()){let s;if(e==i.dom)s=i.dom.childNodes[t];else{let o=Wt(e)==0?0:t==0?-1:1;for(;;){
let l=e.parentNode;if(l==i.dom)break;o==0&&l.firstChild!=l.lastChild&&(e==l.firstChild?o=-1:o=1),e=l}o<0?s=e:s=e.nextSibling}if(s==i.dom.firstChild)return r;for(;s&&!be.get(s);)s=s.nextSibling;if(!s)return r+
i.length;for(let o=0,l=r;;o++){let a=i.children[o];if(a.dom==s)return l;l+=a.length+a.breakAfter}}else return i.isText()?e==i.dom?r+t:r+(t?i.length:0):r}domAtPos(e,t){let{tile:i,offset:r}=this.tile.resolveBlock(
e,t);return i.isWidget()?i.domPosFor(r,t):i.domIn(r,t)}inlineDOMNearPos(e,t){let i,r=-1,s=!1,o,l=-1,a=!1;return this.tile.blockTiles((h,c)=>{if(h.isWidget()){if(h.flags&32&&c>=e)return!0;h.flags&16&&(s=
!0)}else{let f=c+h.length;if(c<=e&&(i=h,r=e-c,s=f<e),f>=e&&!o&&(o=h,l=e-c,a=c>e),c>e&&o)return!0}}),!i&&!o?this.domAtPos(e,t):(s&&o?i=null:a&&i&&(o=null),i&&t<0||!o?i.domIn(r,t):o.domIn(l,t))}coordsAt(e,t,i){
let{tile:r,offset:s}=this.tile.resolveBlock(e,t);return r.isWidget()?r.widget instanceof Qn?null:r.coordsInWidget(s,t,!0):r.coordsIn(s,t,i)}lineAt(e,t){let{tile:i}=this.tile.resolveBlock(e,t);return i.
isLine()?i:null}coordsForChar(e){let{tile:t,offset:i}=this.tile.resolveBlock(e,1);if(!t.isLine())return null;function r(s,o){if(s.isComposite())for(let l of s.children){if(l.length>=o){let a=r(l,o);if(a)
return a}if(o-=l.length,o<0)break}else if(s.isText()&&o<s.length){let l=Ce(s.text,o);if(l==o)return null;let a=zi(s.dom,o,l).getClientRects();for(let h=0;h<a.length;h++){let c=a[h];if(h==a.length-1||c.
top<c.bottom&&c.left<c.right)return c}}return null}return r(t,i)}measureVisibleLineHeights(e){let t=[],{from:i,to:r}=e,s=this.view.contentDOM.clientWidth,o=s>Math.max(this.view.scrollDOM.clientWidth,this.
minWidth)+1,l=-1,a=this.view.textDirection==pe.LTR,h=0,c=(f,d,p)=>{for(let m=0;m<f.children.length&&!(d>r);m++){let g=f.children[m],v=d+g.length,w=g.dom.getBoundingClientRect(),{height:b}=w;if(p&&!m&&
(h+=w.top-p.top),g instanceof Ht)v>i&&c(g,d,w);else if(d>=i&&(h>0&&t.push(-h),t.push(b+h),h=0,o)){let y=g.dom.lastChild,x=y?Pi(y):[];if(x.length){let k=x[x.length-1],A=a?k.right-w.left:w.right-k.left;
A>l&&(l=A,this.minWidth=s,this.minWidthFrom=d,this.minWidthTo=v)}}p&&m==f.children.length-1&&(h+=p.bottom-w.bottom),d=v+g.breakAfter}};return c(this.tile,0,null),t}textDirectionAt(e){let{tile:t}=this.
tile.resolveBlock(e,1);return getComputedStyle(t.dom).direction=="rtl"?pe.RTL:pe.LTR}measureTextSize(){let e=this.tile.blockTiles(o=>{if(o.isLine()&&o.children.length&&o.length<=20){let l=0,a;for(let h of o.
children){if(!h.isText()||/[^ -~]/.test(h.text))return;let c=Pi(h.dom);if(c.length!=1)return;l+=c[0].width,a=c[0].height}if(l)return{lineHeight:o.dom.getBoundingClientRect().height,charWidth:l/o.length,
textHeight:a}}});if(e)return e;let t=document.createElement("div"),i,r,s;return t.className="cm-line",t.style.width="99999px",t.style.position="absolute",t.textContent="abc def ghi jkl mno pqr stu",this.
view.observer.ignore(()=>{this.tile.dom.appendChild(t);let o=Pi(t.firstChild)[0];i=t.getBoundingClientRect().height,r=o&&o.width?o.width/27:7,s=o&&o.height?o.height:i,t.remove()}),{lineHeight:i,charWidth:r,
textHeight:s}}computeBlockGapDeco(){let e=[],t=this.view.viewState;for(let i=0,r=0;;r++){let s=r==t.viewports.length?null:t.viewports[r],o=s?s.from-1:this.view.state.doc.length;if(o>i){let l=(t.lineBlockAt(
o).bottom-t.lineBlockAt(i).top)/this.view.scaleY;e.push(J.replace({widget:new Qn(l),block:!0,inclusive:!0,isBlockGap:!0}).range(i,o))}if(!s)break;i=s.to+1}return J.set(e)}updateDeco(){let e=1,t=this.view.
state.facet(As).map(s=>(this.dynamicDecorationMap[e++]=typeof s=="function")?s(this.view):s),i=!1,r=this.view.state.facet(na).map((s,o)=>{let l=typeof s=="function";return l&&(i=!0),l?s(this.view):s});
for(r.length&&(this.dynamicDecorationMap[e++]=i,t.push(ae.join(r))),this.decorations=[this.editContextFormatting,...t,this.computeBlockGapDeco(),this.view.viewState.lineGapDeco];e<this.decorations.length;)
this.dynamicDecorationMap[e++]=!1;this.blockWrappers=this.view.state.facet(Ju).map(s=>typeof s=="function"?s(this.view):s)}scrollIntoView(e){if(e.isSnapshot){let l=this.view.viewState.lineBlockAt(e.range.
head);this.view.scrollDOM.scrollTop=l.top-e.yMargin,this.view.scrollDOM.scrollLeft=e.xMargin;return}for(let l of this.view.state.facet(Ku))try{if(l(this.view,e.range,e))return!0}catch(a){Ye(this.view.
state,a,"scroll handler")}let{range:t}=e,i=this.coordsAt(t.head,t.assoc||(t.head>t.anchor?-1:1)),r;if(!i)return;!t.empty&&(r=this.coordsAt(t.anchor,t.anchor>t.head?-1:1))&&(i={left:Math.min(i.left,r.left),
top:Math.min(i.top,r.top),right:Math.max(i.right,r.right),bottom:Math.max(i.bottom,r.bottom)});let{offsetWidth:s,offsetHeight:o}=this.view.scrollDOM;if(Lg(this.view.scrollDOM,i,ia(this.view),t.head<t.
anchor?-1:1,e.x,e.y,Math.max(Math.min(e.xMargin,s),-s),Math.max(Math.min(e.yMargin,o),-o),this.view.textDirection==pe.LTR),window.visualViewport&&window.innerHeight-window.visualViewport.height>1&&(i.
top>window.visualViewport.offsetTop+window.visualViewport.height||i.bottom<window.visualViewport.offsetTop)){let l=this.view.docView.lineAt(t.head,1);if(l){let a=Ru(l.dom);l.dom.scrollIntoView({block:"\
nearest"}),Mu(a,!1)}}}lineHasWidget(e){let t=i=>i.isWidget()||i.children.some(t);return t(this.tile.resolveBlock(e,1).tile)}destroy(){xl(this.tile)}};function xl(n,e){let t=e?.get(n);if(t!=1){t==null&&
n.destroy();for(let i of n.children)xl(i,e)}}function tv(n){return _e(n.node)&&n.node.firstChild&&(n.offset==0||n.node.childNodes[n.offset-1].contentEditable=="false")&&(n.offset==n.node.childNodes.length||
n.node.childNodes[n.offset].contentEditable=="false")}function rf(n,e){let t=n.observer.selectionRange;if(!t.focusNode)return null;let i=Pu(t.focusNode,t.focusOffset),r=Lu(t.focusNode,t.focusOffset),s=i||
r;if(r&&i&&r.node!=i.node){let l=be.get(r.node);if(!l||l.isText()&&l.text!=r.node.nodeValue)s=r;else if(n.docView.lastCompositionAfterCursor){let a=be.get(i.node);!a||a.isText()&&a.text!=i.node.nodeValue||
(s=r)}}if(n.docView.lastCompositionAfterCursor=s!=i,!s)return null;let o=e-s.offset;return{from:o,to:o+s.node.nodeValue.length,node:s.node}}function nv(n,e,t){let i=rf(n,t);if(!i)return null;let{node:r,
from:s,to:o}=i,l=r.nodeValue;if(/[\n\r]/.test(l)||n.state.doc.sliceString(i.from,i.to)!=l)return null;let a=e.invertedDesc;return{range:new ct(a.mapPos(s),a.mapPos(o),s,o),text:r}}function iv(n,e){return _e(
n)?(e&&n.childNodes[e-1].contentEditable=="false"?1:0)|(e<n.childNodes.length&&n.childNodes[e].contentEditable=="false"?2:0):0}var rv=class{constructor(){this.changes=[]}compareRange(e,t){Yn(e,t,this.
changes)}comparePoint(e,t){Yn(e,t,this.changes)}boundChange(e){Yn(e,e,this.changes)}};function sv(n,e,t){let i=new rv;return ae.compare(n,e,t,i),i.changes}var kl=class{constructor(){this.changes=[]}compareRange(e,t){
Yn(e,t,this.changes)}comparePoint(){}boundChange(e){Yn(e,e,this.changes)}};function ov(n,e,t){let i=new kl;return ae.compare(n,e,t,i),i.changes}function lv(n,e){for(let t=n;t&&t!=e;t=t.assignedSlot||t.
parentNode)if(_e(t)&&t.contentEditable=="false")return!0;return!1}function av(n,e){let t=!1;return e&&n.iterChangedRanges((i,r)=>{i<e.to&&r>e.from&&(t=!0)}),t}function hv(n,e,t=1){let i=n.charCategorizer(
e),r=n.doc.lineAt(e),s=e-r.from;if(r.length==0)return R.cursor(e);s==0?t=1:s==r.length&&(t=-1);let o=s,l=s;t<0?o=Ce(r.text,s,!1):l=Ce(r.text,s);let a=i(r.text.slice(o,l));for(;o>0;){let h=Ce(r.text,o,
!1);if(i(r.text.slice(h,o))!=a)break;o=h}for(;l<r.length;){let h=Ce(r.text,l);if(i(r.text.slice(l,h))!=a)break;l=h}return R.undirectionalRange(o+r.from,l+r.from)}function cv(n,e,t,i,r){let s=Math.round(
(i-e.left)*n.defaultCharacterWidth);if(n.lineWrapping&&t.height>n.defaultLineHeight*1.5){let l=n.viewState.heightOracle.textHeight,a=Math.floor((r-t.top-(n.defaultLineHeight-l)*.5)/l);s+=a*n.viewState.
heightOracle.lineLength}let o=n.state.sliceDoc(t.from,t.to);return t.from+Vc(o,s,n.state.tabSize)}function uv(n,e,t){let i=n.lineBlockAt(e);if(Array.isArray(i.type)){let r;for(let s of i.type){if(s.from>
e)break;if(!(s.to<e)){if(s.from<e&&s.to>e)return s;(!r||s.type==qe.Text&&(r.type!=s.type||(t<0?s.from<e:s.to>e)))&&(r=s)}}return r||i}return i}function fv(n,e,t,i){let r=uv(n,e.head,e.assoc||-1),s=!i||
r.type!=qe.Text||!(n.lineWrapping||r.widgetLineBreaks)?null:n.coordsAtPos(e.assoc<0&&e.head>r.from?e.head-1:e.head);if(s){let o=n.dom.getBoundingClientRect(),l=n.textDirectionAt(r.from),a=n.posAndSideAtCoords(
{x:t==(l==pe.LTR)?o.right-1:o.left+1,y:(s.top+s.bottom)/2});if(a)return R.cursor(a.pos,a.assoc)}return R.cursor(t?r.to:r.from,t?1:-1)}function tu(n,e,t,i){let r=n.state.doc.lineAt(e.head),s=n.bidiSpans(
r),o=n.textDirectionAt(r.from);for(let l=e,a=null;;){let h=zg(r,s,o,l,t),c=Hu;if(!h){if(r.number==(t?n.state.doc.lines:1))return l;c=`
`,r=n.state.doc.line(r.number+(t?1:-1)),s=n.bidiSpans(r),h=t?R.cursor(r.from,-1):R.cursor(r.to,1)}if(a){if(!a(c))return l}else{if(!i)return h;a=i(c)}l=h}}function dv(n,e,t){let i=n.state.charCategorizer(
e),r=i(t);return s=>{let o=i(s);return r==at.Space&&(r=o),r==o}}function pv(n,e,t,i){let r=e.head,s=t?1:-1;if(r==(t?n.state.doc.length:0))return R.cursor(r,e.assoc);let o=e.goalColumn,l,a=n.contentDOM.
getBoundingClientRect(),h=n.coordsAtPos(r,e.assoc||((e.empty?t:e.head==e.from)?1:-1)),c=n.documentTop;if(h)o==null&&(o=h.left-a.left),l=s<0?h.top:h.bottom;else{let m=n.viewState.lineBlockAt(r);o==null&&
(o=Math.min(a.right-a.left,n.defaultCharacterWidth*(r-m.from))),l=(s<0?m.top:m.bottom)+c}let f=a.left+o,d=n.viewState.heightOracle.textHeight>>1,p=i??d;for(let m=0;;m+=d){let g=l+(p+m)*s,v=Sl(n,{x:f,y:g},
!1,s);if(t?g>a.bottom:g<a.top)return R.cursor(v.pos,v.assoc);let w=n.coordsAtPos(v.pos,v.assoc),b=w?(w.top+w.bottom)/2:0;if(!w||(t?b>l:b<l))return R.cursor(v.pos,v.assoc,void 0,o)}}function Fi(n,e,t){
for(;;){let i=0;for(let r of n)r.between(e-1,e+1,(s,o,l)=>{if(e>s&&e<o){let a=i||t||(e-s<o-e?-1:1);e=a<0?s:o,i=a}});if(!i)return e}}function sf(n,e){let t=null;for(let i=0;i<e.ranges.length;i++){let r=e.
ranges[i],s=null;if(r.empty){let o=Fi(n,r.from,0);o!=r.from&&(s=R.cursor(o,-1))}else{let o=Fi(n,r.from,-1),l=Fi(n,r.to,1);(o!=r.from||l!=r.to)&&(r.undirectional?s=R.undirectionalRange(r.from,r.to):s=R.
range(r.from==r.anchor?o:l,r.from==r.head?o:l))}s&&(t||(t=e.ranges.slice()),t[i]=s)}return t?R.create(t,e.mainIndex):e}function el(n,e,t){let i=Fi(n.state.facet(Ui).map(r=>r(n)),t.from,e.head>t.from?-1:
1);return i==t.from?t:R.cursor(i,i<t.from?1:-1)}var nt=class{constructor(e,t){this.pos=e,this.assoc=t}};function Sl(n,e,t,i){let r=n.contentDOM.getBoundingClientRect(),s=r.top+n.viewState.paddingTop,{
x:o,y:l}=e,a=l-s,h;for(;;){if(a<0)return new nt(0,1);if(a>n.viewState.docHeight)return new nt(n.state.doc.length,-1);if(h=n.elementAtHeight(a),i==null)break;if(h.type==qe.Text){if(i<0?h.to<n.viewport.
from:h.from>n.viewport.to)break;let d=n.docView.coordsAt(i<0?h.from:h.to,i>0?-1:1);if(d&&(i<0?d.top<=a+s:d.bottom>=a+s))break}let f=n.viewState.heightOracle.textHeight/2;a=i>0?h.bottom+f:h.top-f}if(n.
viewport.from>=h.to||n.viewport.to<=h.from){if(t)return null;if(h.type==qe.Text){let f=cv(n,r,h,o,l);return new nt(f,f==h.from?1:-1)}}if(h.type!=qe.Text)return a<(h.top+h.bottom)/2?new nt(h.from,1):new nt(
h.to,-1);let c=n.docView.lineAt(h.from,2);return(!c||c.length!=h.length)&&(c=n.docView.lineAt(h.from,-2)),new El(n,o,l,n.textDirectionAt(h.from)).scanTile(c,h.from)}var El=class{constructor(e,t,i,r){this.
view=e,this.x=t,this.y=i,this.baseDir=r,this.line=null,this.spans=null}bidiSpansAt(e){return(!this.line||this.line.from>e||this.line.to<e)&&(this.line=this.view.state.doc.lineAt(e),this.spans=this.view.
bidiSpans(this.line)),this}baseDirAt(e,t){let{line:i,spans:r}=this.bidiSpansAt(e);return r[it.find(r,e-i.from,-1,t)].level==this.baseDir}dirAt(e,t){let{line:i,spans:r}=this.bidiSpansAt(e);return r[it.
find(r,e-i.from,-1,t)].dir}bidiIn(e,t){let{spans:i,line:r}=this.bidiSpansAt(e);return i.length>1||i.length&&(i[0].level!=this.baseDir||i[0].to+r.from<t)}scan(e,t,i=!1){let r=0,s=e.length-1,o=new Set,l=this.
bidiIn(e[0],e[s]),a,h,c=-1,f=1e9,d;e:for(;r<s;){let m=s-r,g=r+s>>1;t:if(o.has(g)){for(let b=1;b<m;b++){let y=g+b;if(y>=s&&(y-=m),!o.has(y)){g=y;break t}}break e}o.add(g);let v=t(g),w=0;if(v)for(let b=0;b<
v.length;b++){let y=v[b];if(!(y.width==0&&v.length>1))if(y.bottom<this.y)(!a||a.bottom<y.bottom)&&(a=y),w=1;else if(y.top>this.y)(!h||h.top>y.top)&&(h=y),w=-1;else{let x=y.left>this.x?this.x-y.left:y.
right<this.x?this.x-y.right:0,k=Math.abs(x);k<f&&(c=g,f=k,d=y),x&&(w=x<0==(this.baseDir==pe.LTR)?-1:1)}}w==-1&&(!l||this.baseDirAt(e[g],1))?s=g:w==1&&(!l||this.baseDirAt(e[g+1],-1))&&(r=g+1)}if(!d){if(!h&&
!a)return{i:0,after:!1};let m=a&&(!h||this.y-a.bottom<h.top-this.y)?a:h;return this.y=(m.top+m.bottom)/2,this.scan(e,t,!0)}if(f&&!i){let{top:m,bottom:g}=d;if(a&&a.bottom>(m+m+g)/3)return this.y=a.bottom-
1,this.scan(e,t,!0);if(h&&h.top<(m+g+g)/3)return this.y=h.top+1,this.scan(e,t,!0)}let p=(l?this.dirAt(e[c],1):this.baseDir)==pe.LTR;return{i:c,after:this.x>(d.left+d.right)/2==p}}scanText(e,t){let i=[];
for(let s=0;s<e.length;s=Ce(e.text,s))i.push(t+s);i.push(t+e.length);let r=this.scan(i,s=>{let o=i[s]-t,l=i[s+1]-t;return zi(e.dom,o,l).getClientRects()});return r.after?new nt(i[r.i+1],-1):new nt(i[r.
i],1)}scanTile(e,t){if(!e.length)return new nt(t,1);if(e.children.length==1){let l=e.children[0];if(l.isText())return this.scanText(l,t);if(l.isComposite())return this.scanTile(l,t)}let i=[t];for(let l=0,
a=t;l<e.children.length;l++)i.push(a+=e.children[l].length);let r=this.scan(i,l=>{let a=e.children[l];return a.flags&48?null:(_e(a.dom)?a.dom:zi(a.dom,0,a.length)).getClientRects()}),s=e.children[r.i],
o=i[r.i];return s.isText()?this.scanText(s,o):s.isComposite()?this.scanTile(s,o):r.after?new nt(i[r.i+1],-1):new nt(o,1)}},qn="\uFFFF",Al=class{constructor(e,t){this.points=e,this.text="",this.afterBreak=
!0,this.lineSeparator=t.state.facet(ye.lineSeparator)}append(e){this.text+=e,e.length&&(this.afterBreak=!1)}lineBreak(){this.text+=qn,this.afterBreak=!0}readRange(e,t,i){for(let r=e;r;)if(t){let s=r.nextSibling;
if(s){if(s==i)break;r=s,t=!1}else{r=r.parentNode;let o=be.get(r);if(o&&!o.parent)break;this.findPointAtEnd(r),(o?o.breakAfter:Xn(r))&&!nu(r,i)&&this.lineBreak()}}else{this.findPointBefore(r);let s=be.
get(r),o=s&&s.overrideDOMText;if(o!=null){this.findPointInside(r,o.length);for(let l=o.iter();!l.next().done;)l.lineBreak?this.lineBreak():this.append(l.value)}else if(Zn(r))this.readTextNode(r);else if(r.
nodeName=="BR")r.nextSibling&&this.lineBreak();else if(_e(r)){(s?s.isBlock():Xn(r))&&!this.afterBreak&&this.lineBreak();let l=r.firstChild;if(l){if(l==i)break;r=l;continue}else(s?s.breakAfter:Xn(r)&&!nu(
r,i))&&this.lineBreak()}t=!0}return this}readTextNode(e){let t=e.nodeValue;for(let i of this.points)i.node==e&&(i.pos=this.text.length+Math.min(i.offset,t.length));for(let i=0,r=this.lineSeparator?null:
/\r\n?|\n/g;;){let s=-1,o=1,l;if(this.lineSeparator?(s=t.indexOf(this.lineSeparator,i),o=this.lineSeparator.length):(l=r.exec(t))&&(s=l.index,o=l[0].length),this.append(t.slice(i,s<0?t.length:s)),s<0)
break;if(this.lineBreak(),o>1)for(let a of this.points)a.node==e&&a.pos>this.text.length&&(a.pos-=o-1);i=s+o}}findPointBefore(e){let t=e.parentNode;for(let i of this.points)i.node==t&&t.childNodes[i.offset]==
e&&(i.pos=this.text.length)}findPointAtEnd(e){for(let t of this.points)t.node==e&&t.offset==e.childNodes.length&&(t.pos=this.text.length)}findPointInside(e,t){for(let i of this.points)(Zn(e)?i.node==e:
e.contains(i.node))&&(i.pos=this.text.length+(mv(e,i.node,i.offset)?t:0))}};function mv(n,e,t){for(;;){if(!e||t<Wt(e))return!1;if(e==n)return!0;t=tn(e)+1,e=e.parentNode}}function nu(n,e){let t;for(let i=n.
nextSibling;i&&n!=e;i=i.nextSibling){let r=be.get(n);if(!r?.isWidget())return!1;r&&(t||(t=[])).push(r)}if(t)for(let i of t){let r=i.overrideDOMText;if(r?.length)return!1}return!0}var fs=class{constructor(e,t){
this.node=e,this.offset=t,this.pos=-1}},Tl=class{constructor(e,t,i,r){this.typeOver=r,this.bounds=null,this.text="",this.domChanged=t>-1;let{impreciseHead:s,impreciseAnchor:o}=e.docView,l=e.state.selection;
if(e.state.readOnly&&t>-1)this.newSel=null;else if(t>-1&&(this.bounds=gv(e.docView.tile,t,i))){let a=s||o?[]:wv(e),h=new Al(a,e);this.bounds.startDOM?h.readRange(this.bounds.startDOM,!0,this.bounds.endDOM):
e.contentDOM.firstChild&&h.readRange(e.contentDOM.firstChild,!1,this.bounds.endDOM),this.text=h.text,this.newSel=yv(a,this.bounds.from)}else{let a=e.observer.selectionRange,h=s&&s.node==a.focusNode&&s.
offset==a.focusOffset||!hl(e.contentDOM,a.focusNode)?l.main.head:e.docView.posFromDOM(a.focusNode,a.focusOffset),c=o&&o.node==a.anchorNode&&o.offset==a.anchorOffset||!hl(e.contentDOM,a.anchorNode)?l.main.
anchor:e.docView.posFromDOM(a.anchorNode,a.anchorOffset),f=e.viewport;if((M.ios||M.chrome)&&h!=c&&Math.min(h,c)<=l.main.from&&Math.max(h,c)>=l.main.to&&(f.from>0||f.to<e.state.doc.length)){let d=Math.
min(h,c),p=Math.max(h,c),m=f.from-d,g=f.to-p;(m==0||m==1||d==0)&&(g==0||g==-1||p==e.state.doc.length)&&(h=0,c=e.state.doc.length)}if(e.inputState.composing>-1&&l.ranges.length>1)this.newSel=l.replaceRange(
R.range(c,h));else if(e.lineWrapping&&c==h&&!(l.main.empty&&l.main.head==h)&&e.inputState.lastTouchTime>Date.now()-100){let d=e.coordsAtPos(h,-1),p=0;d&&(p=e.inputState.lastTouchY<=d.bottom?-1:1),this.
newSel=R.create([R.cursor(h,p)])}else this.newSel=R.single(c,h)}}};function gv(n,e,t){let i=null,r=null,s=(o,l)=>{for(let a=0;a<o.children.length&&!r;a++){let h=o.children[a],c=l+h.length;h.dom.parentNode==
o.dom&&(c<e?i=h:l>t?r=h:(l<e||c>t)&&s(h,l)),l=c+h.breakAfter}};return s(n,0),{from:i?i.posAtEnd+i.breakAfter:0,to:r?r.posAtStart:n.length,startDOM:i?i.dom:null,endDOM:r?r.dom:null}}function of(n,e){let t,
{newSel:i}=e,{state:r}=n,s=r.selection.main,o=n.inputState.lastKeyTime>Date.now()-100?n.inputState.lastKeyCode:-1;if(e.bounds){let{from:l,to:a}=e.bounds,h=s.from,c=null;(o===8||M.android&&e.text.length<
a-l)&&(h=s.to,c="end");let f=r.doc.sliceString(l,a,qn),d,p;!s.empty&&s.from>=l&&s.to<=a&&(e.typeOver||f!=e.text)&&f.slice(0,s.from-l)==e.text.slice(0,s.from-l)&&f.slice(s.to-l)==e.text.slice(d=e.text.
length-(f.length-(s.to-l)))?t={from:s.from,to:s.to,insert:Z.of(e.text.slice(s.from-l,d).split(qn))}:(p=lf(f,e.text,h-l,c))&&(M.chrome&&o==13&&p.toB==p.from+2&&e.text.slice(p.from,p.toB)==qn+qn&&p.toB--,
t={from:l+p.from,to:l+p.toA,insert:Z.of(e.text.slice(p.from,p.toB).split(qn))})}else i&&(!n.hasFocus&&r.facet(Vt)||Cl(i,s))&&(i=null);if(!t&&!i)return!1;if((M.mac||M.android)&&t&&t.from==t.to&&t.from==
s.head-1&&/^\. ?$/.test(t.insert.toString())&&n.contentDOM.getAttribute("autocorrect")=="off"?(i&&t.insert.length==2&&(i=R.single(i.main.anchor-1,i.main.head-1)),t={from:t.from,to:t.to,insert:Z.of([t.
insert.toString().replace("."," ")])}):r.doc.lineAt(s.from).to<s.to&&n.docView.lineHasWidget(s.to)&&n.inputState.insertingTextAt>Date.now()-50?t={from:s.from,to:s.to,insert:r.toText(n.inputState.insertingText)}:
M.chrome&&t&&t.from==t.to&&t.from==s.head&&t.insert.toString()==`
 `&&n.lineWrapping&&(i&&(i=R.single(i.main.anchor-1,i.main.head-1)),t={from:s.from,to:s.to,insert:Z.of([" "])}),t)return ra(n,t,i,o);if(i&&!Cl(i,s)){let l=!1,a="select";return n.inputState.lastSelectionTime>
Date.now()-50&&(n.inputState.lastSelectionOrigin=="select"&&(l=!0),a=n.inputState.lastSelectionOrigin,a=="select.pointer"&&(i=sf(r.facet(Ui).map(h=>h(n)),i))),n.dispatch({selection:i,scrollIntoView:l,
userEvent:a}),!0}else return!1}function ra(n,e,t,i=-1){if(M.ios&&n.inputState.flushIOSKey(e))return!0;let r=n.state.selection.main;if(M.android&&(e.to==r.to&&(e.from==r.from||e.from==r.from-1&&n.state.
sliceDoc(e.from,r.from)==" ")&&e.insert.length==1&&e.insert.lines==2&&Jn(n.contentDOM,"Enter",13)||(e.from==r.from-1&&e.to==r.to&&e.insert.length==0||i==8&&e.insert.length<e.to-e.from&&e.to>r.head)&&Jn(
n.contentDOM,"Backspace",8)||e.from==r.from&&e.to==r.to+1&&e.insert.length==0&&Jn(n.contentDOM,"Delete",46)))return!0;let s=e.insert.toString();n.inputState.composing>=0&&n.inputState.composing++;let o,
l=()=>o||(o=vv(n,e,t));return n.state.facet(zu).some(a=>a(n,e.from,e.to,s,l))||n.dispatch(l()),!0}function vv(n,e,t){let i,r=n.state,s=r.selection.main,o=-1;if(e.from==e.to&&e.from<s.from||e.from>s.to){
let a=e.from<s.from?-1:1,h=a<0?s.from:s.to,c=Fi(r.facet(Ui).map(f=>f(n)),h,a);e.from==c&&(o=c)}if(o>-1)i={changes:e,selection:R.cursor(e.from+e.insert.length,-1)};else if(e.from>=s.from&&e.to<=s.to&&e.
to-e.from>=(s.to-s.from)/3&&(!t||t.main.empty&&t.main.from==e.from+e.insert.length)&&n.inputState.composing<0){let a=s.from<e.from?r.sliceDoc(s.from,e.from):"",h=s.to>e.to?r.sliceDoc(e.to,s.to):"";i=r.
replaceSelection(n.state.toText(a+e.insert.sliceString(0,void 0,n.state.lineBreak)+h))}else{let a=r.changes(e),h=t&&t.main.to<=a.newLength?t.main:void 0;if(r.selection.ranges.length>1&&(n.inputState.composing>=
0||n.inputState.compositionPendingChange)&&e.to<=s.to+10&&e.to>=s.to-10){let c=n.state.sliceDoc(e.from,e.to),f,d=t&&rf(n,t.main.head);if(d){let m=e.insert.length-(e.to-e.from);f={from:d.from,to:d.to-m}}else
f=n.state.doc.lineAt(s.head);let p=s.to-e.to;i=r.changeByRange(m=>{if(m.from==s.from&&m.to==s.to)return{changes:a,range:h||m.map(a)};let g=m.to-p,v=g-c.length;if(n.state.sliceDoc(v,g)!=c||g>=f.from&&v<=
f.to)return{range:m};let w=r.changes({from:v,to:g,insert:e.insert}),b=m.to-s.to;return{changes:w,range:h?R.range(Math.max(0,h.anchor+b),Math.max(0,h.head+b)):m.map(w)}})}else i={changes:a,selection:h&&
r.selection.replaceRange(h)}}let l="input.type";return(n.composing||n.inputState.compositionPendingChange&&n.inputState.compositionEndedAt>Date.now()-50)&&(n.inputState.compositionPendingChange=!1,l+=
".compose",n.inputState.compositionFirstChange&&(l+=".start",n.inputState.compositionFirstChange=!1)),r.update(i,{userEvent:l,scrollIntoView:!0})}function lf(n,e,t,i){let r=Math.min(n.length,e.length),
s=0;for(;s<r&&n.charCodeAt(s)==e.charCodeAt(s);)s++;if(s==r&&n.length==e.length)return null;let o=n.length,l=e.length;for(;o>0&&l>0&&n.charCodeAt(o-1)==e.charCodeAt(l-1);)o--,l--;if(i=="end"){let a=Math.
max(0,s-Math.min(o,l));t-=o+a-s}if(o<s&&n.length<e.length){let a=t<=s&&t>=o?s-t:0;s-=a,l=s+(l-o),o=s}else if(l<s){let a=t<=s&&t>=l?s-t:0;s-=a,o=s+(o-l),l=s}return{from:s,toA:o,toB:l}}function wv(n){let e=[];
if(n.root.activeElement!=n.contentDOM)return e;let{anchorNode:t,anchorOffset:i,focusNode:r,focusOffset:s}=n.observer.selectionRange;return t&&(e.push(new fs(t,i)),(r!=t||s!=i)&&e.push(new fs(r,s))),e}
function yv(n,e){if(n.length==0)return null;let t=n[0].pos,i=n.length==2?n[1].pos:t;return t<0||i<0?null:t==i?R.create([R.cursor(i+e,-1)]):R.single(t+e,i+e)}function Cl(n,e){return e.head==n.main.head&&
e.anchor==n.main.anchor}var _l=class{setSelectionOrigin(e){this.lastSelectionOrigin=e,this.lastSelectionTime=Date.now()}constructor(e){this.view=e,this.lastKeyCode=0,this.lastKeyTime=0,this.touchActive=
!1,this.lastTouchTime=0,this.lastTouchX=0,this.lastTouchY=0,this.lastFocusTime=0,this.lastScrollTop=0,this.lastScrollLeft=0,this.lastWheelEvent=0,this.pendingIOSKey=void 0,this.lastIOSMomentumScroll=0,
this.tabFocusMode=-1,this.lastSelectionOrigin=null,this.lastSelectionTime=0,this.lastContextMenu=0,this.scrollHandlers=[],this.handlers=Object.create(null),this.composing=-1,this.compositionFirstChange=
null,this.compositionEndedAt=0,this.compositionPendingKey=!1,this.compositionPendingChange=!1,this.insertingText="",this.insertingTextAt=0,this.mouseSelection=null,this.draggedContent=null,this.androidSelection=
-1,this.androidSelectionNeedsFlush=!1,this.contentOffset=null,this.handleEvent=this.handleEvent.bind(this),this.notifiedFocused=e.hasFocus,M.safari&&e.contentDOM.addEventListener("input",()=>null),M.gecko&&
Pv(e.contentDOM.ownerDocument)}handleEvent(e){!Cv(this.view,e)||this.ignoreDuringComposition(e)||e.type=="keydown"&&this.keydown(e)||(this.view.updateState!=0?Promise.resolve().then(()=>this.runHandlers(
e.type,e)):this.runHandlers(e.type,e))}runHandlers(e,t){let i=this.handlers[e];if(i){for(let r of i.observers)r(this.view,t);for(let r of i.handlers){if(t.defaultPrevented)break;if(r(this.view,t)){t.preventDefault();
break}}}}ensureHandlers(e){let t=xv(e),i=this.handlers,r=this.view.contentDOM;for(let s in t)if(s!="scroll"){let o=!t[s].handlers.length,l=i[s];l&&o!=!l.handlers.length&&(r.removeEventListener(s,this.
handleEvent),l=null),l||r.addEventListener(s,this.handleEvent,{passive:o})}for(let s in i)s!="scroll"&&!t[s]&&r.removeEventListener(s,this.handleEvent);this.handlers=t}keydown(e){if(this.lastKeyCode=e.
keyCode,this.lastKeyTime=Date.now(),this.composing>=0&&e.isComposing===!1&&gf(this.view),e.keyCode==9&&this.tabFocusMode>-1&&(!this.tabFocusMode||Date.now()<=this.tabFocusMode))return!0;if(this.tabFocusMode>
0&&e.keyCode!=27&&hf.indexOf(e.keyCode)<0&&(this.tabFocusMode=-1),M.android&&M.chrome&&!e.synthetic&&(e.keyCode==13||e.keyCode==8))return this.view.observer.delayAndroidKey(e.key,e.keyCode),!0;if(M.ios&&
!e.synthetic&&!e.altKey&&!e.metaKey&&(af.some(t=>t.keyCode==e.keyCode)&&!e.ctrlKey||kv.indexOf(e.key)>-1&&e.ctrlKey)){let t={ctrlKey:e.ctrlKey,altKey:e.altKey,metaKey:e.metaKey,shiftKey:e.shiftKey};t.
shiftKey&&M.ios&&!/^(off|none)$/.test(this.view.contentDOM.autocapitalize)&&bv(this.view.win)&&(t.shiftKey=!1);let i=this.pendingIOSKey={key:e.key,keyCode:e.keyCode,mods:t};return setTimeout(()=>{this.
pendingIOSKey==i&&this.flushIOSKey()},50),!0}return e.keyCode!=229&&this.view.observer.forceFlush(),!1}flushIOSKey(e){let t=this.pendingIOSKey;return!t||this.view.observer.pendingRecords().length||t.key==
"Enter"&&e&&e.from<e.to&&/^\S+$/.test(e.insert.toString())?!1:(this.pendingIOSKey=void 0,Jn(this.view.contentDOM,t.key,t.keyCode,t.mods))}offsetContentBy(e,t){this.contentOffset?this.contentOffset.offset+=
e:this.contentOffset={offset:e,scroller:t,timeout:0},this.view.scrollDOM.style.setProperty("--scroll-offset",-e+"px"),this.scheduleContentOffsetClear()}scheduleContentOffsetClear(){this.contentOffset&&
(this.view.win.clearTimeout(this.contentOffset.timeout),this.contentOffset.timeout=this.view.win.setTimeout(()=>this.clearContentOffset(),300))}clearContentOffset(){let e=this.contentOffset;e&&(this.contentOffset=
null,this.view.win.clearTimeout(e.timeout),this.view.scrollDOM.style.removeProperty("--scroll-offset"),e.scroller?e.scroller.scrollTop+=e.offset:this.view.win.scrollBy(0,e.offset))}ignoreDuringComposition(e){
return!/^key/.test(e.type)||e.synthetic?!1:this.composing>0?!0:M.safari&&!M.ios&&this.compositionPendingKey&&Date.now()-this.compositionEndedAt<100?(this.compositionPendingKey=!1,!0):!1}startMouseSelection(e){
this.mouseSelection&&this.mouseSelection.destroy(),this.mouseSelection=e}update(e){this.view.observer.update(e),this.mouseSelection&&this.mouseSelection.update(e),this.draggedContent&&e.docChanged&&(this.
draggedContent=this.draggedContent.map(e.changes)),e.transactions.length&&(this.lastKeyCode=this.lastSelectionTime=0)}destroy(){this.mouseSelection&&this.mouseSelection.destroy(),this.contentOffset&&this.
view.win.clearTimeout(this.contentOffset.timeout)}scheduleAndroidSelectionEnd(){this.view.win.clearTimeout(this.androidSelection),this.androidSelection=this.view.win.setTimeout(()=>this.endAndroidSelection(),
1e3)}endAndroidSelection(){this.androidSelection>-1&&(this.view.win.clearTimeout(this.androidSelection),this.androidSelection=-1,this.androidSelectionNeedsFlush&&(this.androidSelectionNeedsFlush=!1,this.
view.docView.updateSelection(!0)))}};function bv(n){return n.visualViewport?n.visualViewport.height*n.visualViewport.scale/n.document.documentElement.clientHeight<.85:!1}function iu(n,e){return(t,i)=>{
try{return e.call(n,i,t)}catch(r){Ye(t.state,r)}}}function xv(n){let e=Object.create(null);function t(i){return e[i]||(e[i]={observers:[],handlers:[]})}for(let i of n){let r=i.spec,s=r&&r.plugin.domEventHandlers,
o=r&&r.plugin.domEventObservers;if(s)for(let l in s){let a=s[l];a&&t(l).handlers.push(iu(i.value,a))}if(o)for(let l in o){let a=o[l];a&&t(l).observers.push(iu(i.value,a))}}for(let i in ut)t(i).handlers.
push(ut[i]);for(let i in Me)t(i).observers.push(Me[i]);return e}var af=[{key:"Backspace",keyCode:8,inputType:"deleteContentBackward"},{key:"Enter",keyCode:13,inputType:"insertParagraph"},{key:"Enter",
keyCode:13,inputType:"insertLineBreak"},{key:"Delete",keyCode:46,inputType:"deleteContentForward"}],kv="dthko",hf=[16,17,18,20,91,92,224,225],Qr=6;function Zr(n){return Math.max(0,n)*.7+8}function Sv(n,e){
return Math.max(Math.abs(n.clientX-e.clientX),Math.abs(n.clientY-e.clientY))}var Ol=class{constructor(e,t,i,r){this.view=e,this.startEvent=t,this.style=i,this.mustSelect=r,this.scrollSpeed={x:0,y:0},this.
scrolling=-1,this.lastEvent=t,this.scrollParents=Ou(e.contentDOM),this.atoms=e.state.facet(Ui).map(o=>o(e));let s=e.contentDOM.ownerDocument;s.addEventListener("mousemove",this.move=this.move.bind(this)),
s.addEventListener("mouseup",this.up=this.up.bind(this)),this.extend=t.shiftKey,this.multiple=e.state.facet(ye.allowMultipleSelections)&&Ev(e,t),this.dragging=Tv(e,t)&&ff(t)==1?null:!1}start(e){this.dragging===
!1&&this.select(e)}move(e){if(e.buttons==0)return this.destroy();if(this.dragging||this.dragging==null&&Sv(this.startEvent,e)<10)return;this.select(this.lastEvent=e);let t=0,i=0,r=0,s=0,o=this.view.win.
innerWidth,l=this.view.win.innerHeight;this.scrollParents.x&&({left:r,right:o}=this.scrollParents.x.getBoundingClientRect()),this.scrollParents.y&&({top:s,bottom:l}=this.scrollParents.y.getBoundingClientRect());
let a=Jl({left:r,right:o,top:s,bottom:l},ia(this.view));e.clientX<=a.left+Qr?t=-Zr(a.left-e.clientX):e.clientX>=a.right-Qr&&(t=Zr(e.clientX-a.right)),e.clientY<=a.top+Qr?i=-Zr(a.top-e.clientY):e.clientY>=
a.bottom-Qr&&(i=Zr(e.clientY-a.bottom)),this.setScrollSpeed(t,i)}up(e){this.dragging==null&&this.select(this.lastEvent),this.dragging||e.preventDefault(),this.destroy()}destroy(){this.setScrollSpeed(0,
0);let e=this.view.contentDOM.ownerDocument;e.removeEventListener("mousemove",this.move),e.removeEventListener("mouseup",this.up),this.view.inputState.mouseSelection=this.view.inputState.draggedContent=
null}setScrollSpeed(e,t){this.scrollSpeed={x:e,y:t},e||t?this.scrolling<0&&(this.scrolling=setInterval(()=>this.scroll(),50)):this.scrolling>-1&&(clearInterval(this.scrolling),this.scrolling=-1)}scroll(){
let{x:e,y:t}=this.scrollSpeed;e&&this.scrollParents.x&&(this.scrollParents.x.scrollLeft+=e,e=0),t&&this.scrollParents.y&&(this.scrollParents.y.scrollTop+=t,t=0),(e||t)&&this.view.win.scrollBy(e,t),this.
dragging===!1&&this.select(this.lastEvent)}select(e){let{view:t}=this,i=sf(this.atoms,this.style.get(e,this.extend,this.multiple));(this.mustSelect||!i.eq(t.state.selection,this.dragging===!1))&&this.
view.dispatch({selection:i,userEvent:"select.pointer"}),this.mustSelect=!1}update(e){e.transactions.some(t=>t.isUserEvent("input.type"))?this.destroy():this.style.update(e)&&setTimeout(()=>this.select(
this.lastEvent),20)}};function Ev(n,e){let t=n.state.facet(Wu);return t.length?t[0](e):M.mac?e.metaKey:e.ctrlKey}function Av(n,e){let t=n.state.facet($u);return t.length?t[0](e):M.mac?!e.altKey:!e.ctrlKey}
function Tv(n,e){let{main:t}=n.state.selection;if(t.empty)return!1;let i=ji(n.root);if(!i||i.rangeCount==0)return!0;let r=i.getRangeAt(0).getClientRects();for(let s=0;s<r.length;s++){let o=r[s];if(o.left<=
e.clientX&&o.right>=e.clientX&&o.top<=e.clientY&&o.bottom>=e.clientY)return!0}return!1}function Cv(n,e){if(!e.bubbles)return!0;if(e.defaultPrevented)return!1;for(let t=e.target,i;t!=n.contentDOM;t=t.parentNode)
if(!t||t.nodeType==11||(i=be.get(t))&&i.isWidget()&&!i.isHidden&&i.widget.ignoreEvent(e))return!1;return!0}var ut=Object.create(null),Me=Object.create(null),cf=M.ie&&M.ie_version<15||M.ios&&M.webkit_version<
604;function _v(n){let e=n.dom.parentNode;if(!e)return;let t=e.appendChild(document.createElement("textarea"));t.style.cssText="position: fixed; left: -10000px; top: 10px",t.focus(),setTimeout(()=>{n.
focus(),t.remove(),uf(n,t.value)},50)}function Ts(n,e,t){for(let i of n.facet(e))t=i(t,n);return t}function uf(n,e){e=Ts(n.state,Zl,e);let{state:t}=n,i,r=1,s=t.toText(e),o=s.lines==t.selection.ranges.
length;if(Rl!=null&&t.selection.ranges.every(a=>a.empty)&&Rl==s.toString()){let a=-1;i=t.changeByRange(h=>{let c=t.doc.lineAt(h.from);if(c.from==a)return{range:h};a=c.from;let f=t.toText((o?s.line(r++).
text:e)+t.lineBreak);return{changes:{from:c.from,insert:f},range:R.cursor(h.from+f.length,-1)}})}else o?i=t.changeByRange(a=>{let h=s.line(r++);return{changes:{from:a.from,to:a.to,insert:h.text},range:R.
cursor(a.from+h.length,-1)}}):i=t.replaceSelection(s);n.dispatch(i,{userEvent:"input.paste",scrollIntoView:!0})}Me.scroll=n=>{let e=n.inputState;e.lastScrollTop=n.scrollDOM.scrollTop,e.lastScrollLeft=
n.scrollDOM.scrollLeft,M.ios&&(e.touchActive||(e.lastIOSMomentumScroll=Date.now()),n.inputState.scheduleContentOffsetClear())};Me.wheel=Me.mousewheel=n=>{n.inputState.lastWheelEvent=Date.now()};ut.keydown=
(n,e)=>(n.inputState.setSelectionOrigin("select"),e.keyCode==27&&n.inputState.tabFocusMode!=0&&(n.inputState.tabFocusMode=Date.now()+2e3),!1);Me.touchstart=(n,e)=>{let t=n.inputState,i=e.targetTouches[0];
t.touchActive=!0,t.lastTouchTime=Date.now(),i&&(t.lastTouchX=i.clientX,t.lastTouchY=i.clientY),t.setSelectionOrigin("select.pointer")};Me.touchmove=n=>{n.inputState.setSelectionOrigin("select.pointer")};
Me.touchend=Me.touchcancel=(n,e)=>{n.inputState.touchActive=!1};ut.mousedown=(n,e)=>{if(n.observer.flush(),n.inputState.lastTouchTime>Date.now()-2e3)return!1;let t=null;for(let i of n.state.facet(ju))
if(t=i(n,e),t)break;if(!t&&e.button==0&&(t=Rv(n,e)),t){let i=!n.hasFocus;n.inputState.startMouseSelection(new Ol(n,e,t,i)),i&&n.observer.ignore(()=>{Nu(n.contentDOM);let s=n.root.activeElement;s&&!s.contains(
n.contentDOM)&&s.blur()});let r=n.inputState.mouseSelection;if(r)return r.start(e),r.dragging===!1}else n.inputState.setSelectionOrigin("select.pointer");return!1};function ru(n,e,t,i){if(i==1)return R.
cursor(e,t);if(i==2)return hv(n.state,e,t);{let r=n.docView.lineAt(e,t),s=n.state.doc.lineAt(r?r.posAtEnd:e),o=r?r.posAtStart:s.from,l=r?r.posAtEnd:s.to;return l<n.state.doc.length&&l==s.to&&l++,R.undirectionalRange(
o,l)}}var Ov=M.ie&&M.ie_version<=11,su=null,ou=0,lu=0;function ff(n){if(!Ov)return n.detail;let e=su,t=lu;return su=n,lu=Date.now(),ou=!e||t>Date.now()-400&&Math.abs(e.clientX-n.clientX)<2&&Math.abs(e.
clientY-n.clientY)<2?(ou+1)%3:1}function Rv(n,e){let t=n.posAndSideAtCoords({x:e.clientX,y:e.clientY},!1),i=ff(e),r=n.state.selection;return{update(s){s.docChanged&&(t.pos=s.changes.mapPos(t.pos),r=r.
map(s.changes))},get(s,o,l){let a=n.posAndSideAtCoords({x:s.clientX,y:s.clientY},!1),h,c=ru(n,a.pos,a.assoc,i);if(t.pos!=a.pos&&!o){let f=ru(n,t.pos,t.assoc,i),d=Math.min(f.from,c.from),p=Math.max(f.to,
c.to);c=d<c.from?R.range(d,p,c.assoc):R.range(p,d,c.assoc)}return o?r.replaceRange(r.main.extend(c.from,c.to,c.assoc)):l&&i==1&&r.ranges.length>1&&(h=Mv(r,a.pos))?h:l?r.addRange(c):R.create([c])}}}function Mv(n,e){
for(let t=0;t<n.ranges.length;t++){let{from:i,to:r}=n.ranges[t];if(i<=e&&r>=e)return R.create(n.ranges.slice(0,t).concat(n.ranges.slice(t+1)),n.mainIndex==t?0:n.mainIndex-(n.mainIndex>t?1:0))}return null}
ut.dragstart=(n,e)=>{let{selection:{main:t}}=n.state;if(e.target.draggable){let r=n.docView.tile.nearest(e.target);if(r&&r.isWidget()){let s=r.posAtStart,o=s+r.length;(s>=t.to||o<=t.from)&&(t=R.undirectionalRange(
s,o))}}let{inputState:i}=n;return i.mouseSelection&&(i.mouseSelection.dragging=!0),i.draggedContent=t,e.dataTransfer&&(e.dataTransfer.setData("Text",Ts(n.state,ea,n.state.sliceDoc(t.from,t.to))),e.dataTransfer.
effectAllowed="copyMove"),!1};ut.dragend=n=>(n.inputState.draggedContent=null,!1);function au(n,e,t,i){if(t=Ts(n.state,Zl,t),!t)return;let r=n.posAtCoords({x:e.clientX,y:e.clientY},!1),{draggedContent:s}=n.
inputState,o=i&&s&&Av(n,e)?{from:s.from,to:s.to}:null,l={from:r,insert:t},a=n.state.changes(o?[o,l]:l);n.focus(),n.dispatch({changes:a,selection:{anchor:a.mapPos(r,-1),head:a.mapPos(r,1)},userEvent:o?
"move.drop":"input.drop"}),n.inputState.draggedContent=null}ut.drop=(n,e)=>{if(!e.dataTransfer)return!1;if(n.state.readOnly)return!0;let t=e.dataTransfer.files;if(t&&t.length){let i=Array(t.length),r=0,
s=()=>{++r==t.length&&au(n,e,i.filter(o=>o!=null).join(n.state.lineBreak),!1)};for(let o=0;o<t.length;o++){let l=new FileReader;l.onerror=s,l.onload=()=>{/[\x00-\x08\x0e-\x1f]{2}/.test(l.result)||(i[o]=
l.result),s()},l.readAsText(t[o])}return!0}else{let i=e.dataTransfer.getData("Text");if(i)return au(n,e,i,!0),!0}return!1};ut.paste=(n,e)=>{if(n.state.readOnly)return!0;n.observer.flush();let t=cf?null:
e.clipboardData;return t?(uf(n,t.getData("text/plain")||t.getData("text/uri-list")),!0):(_v(n),!1)};function Nv(n,e){let t=n.dom.parentNode;if(!t)return;let i=t.appendChild(document.createElement("tex\
tarea"));i.style.cssText="position: fixed; left: -10000px; top: 10px",i.value=e,i.focus(),i.selectionEnd=e.length,i.selectionStart=0,setTimeout(()=>{i.remove(),n.focus()},50)}function Dv(n){let e=[],t=[],
i=!1;for(let r of n.selection.ranges)r.empty||(e.push(n.sliceDoc(r.from,r.to)),t.push(r));if(!e.length){let r=-1;for(let{from:s}of n.selection.ranges){let o=n.doc.lineAt(s);o.number>r&&(e.push(o.text),
t.push({from:o.from,to:Math.min(n.doc.length,o.to+1)})),r=o.number}i=!0}return{text:Ts(n,ea,e.join(n.lineBreak)),ranges:t,linewise:i}}var Rl=null;ut.copy=ut.cut=(n,e)=>{if(!Di(n.contentDOM,n.observer.
selectionRange))return!1;let{text:t,ranges:i,linewise:r}=Dv(n.state);if(!t&&!r)return!1;Rl=r?t:null,e.type=="cut"&&!n.state.readOnly&&n.dispatch({changes:i,scrollIntoView:!0,userEvent:"delete.cut"});let s=cf?
null:e.clipboardData;return s?(s.clearData(),s.setData("text/plain",t),!0):(Nv(n,t),!1)};var df=Ze.define();function pf(n,e){let t=[];for(let i of n.facet(Uu)){let r=i(n,e);r&&t.push(r)}return t.length?
n.update({effects:t,annotations:df.of(!0)}):null}function mf(n){setTimeout(()=>{let e=n.hasFocus;if(e!=n.inputState.notifiedFocused){let t=pf(n.state,e);t?n.dispatch(t):n.update([])}},10)}Me.focus=n=>{
n.inputState.lastFocusTime=Date.now(),!n.scrollDOM.scrollTop&&(n.inputState.lastScrollTop||n.inputState.lastScrollLeft)&&(n.scrollDOM.scrollTop=n.inputState.lastScrollTop,n.scrollDOM.scrollLeft=n.inputState.
lastScrollLeft),mf(n)};Me.blur=n=>{n.observer.clearSelectionRange(),mf(n)};Me.compositionstart=Me.compositionupdate=(n,e)=>{if(!n.observer.editContext&&(n.inputState.compositionFirstChange==null&&(n.inputState.
compositionFirstChange=!0),n.inputState.composing<0)){let{main:t}=n.state.selection;!t.empty&&n.lineBlockAt(t.from).from!=n.lineBlockAt(t.to).from&&!n.state.readOnly&&n.dispatch({changes:n.state.selection.
ranges.filter(i=>!i.empty).map(i=>({from:i.from,to:i.to})),userEvent:"input"}),n.inputState.composing=0}};var gf=Me.compositionend=n=>{n.observer.editContext||(n.inputState.composing=-1,n.inputState.compositionEndedAt=
Date.now(),n.inputState.compositionPendingKey=!0,n.inputState.compositionPendingChange=n.observer.pendingRecords().length>0,n.inputState.compositionFirstChange=null,M.chrome&&M.android?n.observer.flushSoon():
n.inputState.compositionPendingChange?Promise.resolve().then(()=>n.observer.flush()):setTimeout(()=>{n.inputState.composing<0&&n.docView.hasComposition&&n.update([])},50))};Me.contextmenu=n=>{n.inputState.
endAndroidSelection(),n.inputState.lastContextMenu=Date.now()};ut.beforeinput=(n,e)=>{var t,i;if(n.inputState.composing>=0&&e.isComposing===!1&&gf(n),(e.inputType=="insertText"||e.inputType=="insertCo\
mpositionText")&&(n.inputState.insertingText=e.data,n.inputState.insertingTextAt=Date.now()),e.inputType=="insertReplacementText"&&n.observer.editContext){let s=(t=e.dataTransfer)===null||t===void 0?void 0:
t.getData("text/plain"),o=e.getTargetRanges();if(s&&o.length){let l=o[0],a=n.posAtDOM(l.startContainer,l.startOffset),h=n.posAtDOM(l.endContainer,l.endOffset);return ra(n,{from:a,to:h,insert:n.state.toText(
s)},null),!0}}let r;if(M.chrome&&M.android&&(r=af.find(s=>s.inputType==e.inputType))&&(n.observer.delayAndroidKey(r.key,r.keyCode),r.key=="Backspace"||r.key=="Delete")){let s=((i=window.visualViewport)===
null||i===void 0?void 0:i.height)||0;setTimeout(()=>{var o;(((o=window.visualViewport)===null||o===void 0?void 0:o.height)||0)>s+10&&n.hasFocus&&(n.contentDOM.blur(),n.focus())},100)}return M.ios&&e.inputType==
"deleteContentForward"&&n.observer.flushSoon(),M.safari&&e.inputType=="insertText"&&n.inputState.composing>=0&&setTimeout(()=>Me.compositionend(n,e),20),!1};var hu=new Set;function Pv(n){hu.has(n)||(hu.
add(n),n.addEventListener("copy",()=>{}),n.addEventListener("cut",()=>{}))}var cu=["pre-wrap","normal","pre-line","break-spaces"],si=!1;function uu(){si=!1}var Ml=class{constructor(e){this.lineWrapping=
e,this.doc=Z.empty,this.heightSamples={},this.lineHeight=14,this.charWidth=7,this.textHeight=14,this.lineLength=30}heightForGap(e,t){let i=this.doc.lineAt(t).number-this.doc.lineAt(e).number+1;return this.
lineWrapping&&(i+=Math.max(0,Math.ceil((t-e-i*this.lineLength*.5)/this.lineLength))),this.lineHeight*i}heightForLine(e){return this.lineWrapping?(1+Math.max(0,Math.ceil((e-this.lineLength)/Math.max(1,
this.lineLength-5))))*this.lineHeight:this.lineHeight}setDoc(e){return this.doc=e,this}mustRefreshForWrapping(e){return cu.indexOf(e)>-1!=this.lineWrapping}mustRefreshForHeights(e){let t=!1;for(let i=0;i<
e.length;i++){let r=e[i];r<0?i++:this.heightSamples[Math.floor(r*10)]||(t=!0,this.heightSamples[Math.floor(r*10)]=!0)}return t}refresh(e,t,i,r,s,o){let l=cu.indexOf(e)>-1,a=Math.abs(t-this.lineHeight)>
.3||this.lineWrapping!=l;if(this.lineWrapping=l,this.lineHeight=t,this.charWidth=i,this.textHeight=r,this.lineLength=s,a){this.heightSamples={};for(let h=0;h<o.length;h++){let c=o[h];c<0?h++:this.heightSamples[Math.
floor(c*10)]=!0}}return a}},Nl=class{constructor(e,t,i){this.from=e,this.heights=t,this.gaps=i,this.index=0}get more(){return this.index<this.heights.length}hasGap(e,t){if(this.gaps){for(let i of this.
gaps)if(i.from<t&&i.to>e)return!0}return!1}},ht=class n{constructor(e,t,i,r,s){this.from=e,this.length=t,this.top=i,this.height=r,this._content=s}get type(){return typeof this._content=="number"?qe.Text:
Array.isArray(this._content)?this._content:this._content.type}get to(){return this.from+this.length}get bottom(){return this.top+this.height}get widget(){return this._content instanceof kn?this._content.
widget:null}get widgetLineBreaks(){return typeof this._content=="number"?this._content:0}join(e){let t=(Array.isArray(this._content)?this._content:[this]).concat(Array.isArray(e._content)?e._content:[
e]);return new n(this.from,this.length+e.length,this.top,this.height+e.height,t)}},de=(function(n){return n[n.ByPos=0]="ByPos",n[n.ByHeight=1]="ByHeight",n[n.ByPosNoHeight=2]="ByPosNoHeight",n})(de||(de=
{})),ss=.001,Xe=class n{constructor(e,t,i=2){this.length=e,this.height=t,this.flags=i}get outdated(){return(this.flags&2)>0}set outdated(e){this.flags=(e?2:0)|this.flags&-3}setHeight(e){this.height!=e&&
(Math.abs(this.height-e)>ss&&(si=!0),this.height=e)}replace(e,t,i){return n.of(i)}decomposeLeft(e,t){t.push(this)}decomposeRight(e,t){t.push(this)}applyChanges(e,t,i,r){let s=this,o=i.doc;for(let l=r.
length-1;l>=0;l--){let{fromA:a,toA:h,fromB:c,toB:f}=r[l],d=s.lineAt(a,de.ByPosNoHeight,i.setDoc(t),0,0),p=d.to>=h?d:s.lineAt(h,de.ByPosNoHeight,i,0,0);for(f+=p.to-h,h=p.to;l>0&&d.from<=r[l-1].toA;)a=r[l-
1].fromA,c=r[l-1].fromB,l--,a<d.from&&(d=s.lineAt(a,de.ByPosNoHeight,i,0,0));c+=d.from-a,a=d.from;let m=Pl.build(i.setDoc(o),e,c,f);s=ds(s,s.replace(a,h,m))}return s.updateHeight(i,0)}static empty(){return new tt(
0,0,0)}static of(e){if(e.length==1)return e[0];let t=0,i=e.length,r=0,s=0;for(;;)if(t==i)if(r>s*2){let l=e[t-1];l.break?e.splice(--t,1,l.left,null,l.right):e.splice(--t,1,l.left,l.right),i+=1+l.break,
r-=l.size}else if(s>r*2){let l=e[i];l.break?e.splice(i,1,l.left,null,l.right):e.splice(i,1,l.left,l.right),i+=2+l.break,s-=l.size}else break;else if(r<s){let l=e[t++];l&&(r+=l.size)}else{let l=e[--i];
l&&(s+=l.size)}let o=!1;return e[t-1]==null?(o=!0,t--):e[t]==null&&(o=!0,i++),new Dl(n.of(e.slice(0,t)),o,n.of(e.slice(i)))}};function ds(n,e){return n==e?n:(n.constructor!=e.constructor&&(si=!0),e)}Xe.
prototype.size=1;var Lv=J.replace({}),ps=class extends Xe{constructor(e,t,i){super(e,t),this.deco=i,this.spaceAbove=0}mainBlock(e,t){return new ht(t,this.length,e+this.spaceAbove,this.height-this.spaceAbove,
this.deco||0)}blockAt(e,t,i,r){return this.spaceAbove&&e<i+this.spaceAbove?new ht(r,0,i,this.spaceAbove,Lv):this.mainBlock(i,r)}lineAt(e,t,i,r,s){let o=this.mainBlock(r,s);return this.spaceAbove?this.
blockAt(0,i,r,s).join(o):o}forEachLine(e,t,i,r,s,o){e<=s+this.length&&t>=s&&o(this.lineAt(0,de.ByPos,i,r,s))}setMeasuredHeight(e){let t=e.heights[e.index++];t<0?(this.spaceAbove=-t,t=e.heights[e.index++]):
this.spaceAbove=0,this.setHeight(t)}updateHeight(e,t=0,i=!1,r){return r&&r.from<=t&&r.more&&this.setMeasuredHeight(r),this.outdated=!1,this}toString(){return`block(${this.length})`}},tt=class n extends ps{constructor(e,t,i){
super(e,t,null),this.collapsed=0,this.widgetHeight=0,this.breaks=0,this.spaceAbove=i}mainBlock(e,t){return new ht(t,this.length,e+this.spaceAbove,this.height-this.spaceAbove,this.breaks)}replace(e,t,i){
let r=i[0];return i.length==1&&(r instanceof n||r instanceof en&&r.flags&4)&&Math.abs(this.length-r.length)<10?(r instanceof en?r=new n(r.length,this.height,this.spaceAbove):r.height=this.height,this.
outdated||(r.outdated=!1),r):Xe.of(i)}updateHeight(e,t=0,i=!1,r){let s=!1;return r&&r.from<=t&&r.more?(this.setMeasuredHeight(r),s=r.hasGap(t,t+this.length)):(i||this.outdated)&&(s=!0),s&&(this.spaceAbove=
0,this.setHeight(Math.max(this.widgetHeight,e.heightForLine(this.length-this.collapsed))+this.breaks*e.lineHeight)),this.outdated=!1,this}toString(){return`line(${this.length}${this.collapsed?-this.collapsed:
""}${this.widgetHeight?":"+this.widgetHeight:""})`}},en=class n extends Xe{constructor(e){super(e,0)}heightMetrics(e,t){let i=e.doc.lineAt(t).number,r=e.doc.lineAt(t+this.length).number,s=r-i+1,o,l=0;
if(e.lineWrapping){let a=Math.min(this.height,e.lineHeight*s);o=a/s,this.length>s+1&&(l=(this.height-a)/(this.length-s-1))}else o=this.height/s;return{firstLine:i,lastLine:r,perLine:o,perChar:l}}blockAt(e,t,i,r){
let{firstLine:s,lastLine:o,perLine:l,perChar:a}=this.heightMetrics(t,r);if(t.lineWrapping){let h=r+(e<t.lineHeight?0:Math.round(Math.max(0,Math.min(1,(e-i)/this.height))*this.length)),c=t.doc.lineAt(h),
f=l+c.length*a,d=Math.max(i,e-f/2);return new ht(c.from,c.length,d,f,0)}else{let h=Math.max(0,Math.min(o-s,Math.floor((e-i)/l))),{from:c,length:f}=t.doc.line(s+h);return new ht(c,f,i+l*h,l,0)}}lineAt(e,t,i,r,s){
if(t==de.ByHeight)return this.blockAt(e,i,r,s);if(t==de.ByPosNoHeight){let{from:p,to:m}=i.doc.lineAt(e);return new ht(p,m-p,0,0,0)}let{firstLine:o,perLine:l,perChar:a}=this.heightMetrics(i,s),h=i.doc.
lineAt(e),c=l+h.length*a,f=h.number-o,d=r+l*f+a*(h.from-s-f);return new ht(h.from,h.length,Math.max(r,Math.min(d,r+this.height-c)),c,0)}forEachLine(e,t,i,r,s,o){e=Math.max(e,s),t=Math.min(t,s+this.length);
let{firstLine:l,perLine:a,perChar:h}=this.heightMetrics(i,s);for(let c=e,f=r;c<=t;){let d=i.doc.lineAt(c);if(c==e){let m=d.number-l;f+=a*m+h*(e-s-m)}let p=a+h*d.length;o(new ht(d.from,d.length,f,p,0)),
f+=p,c=d.to+1}}replace(e,t,i){let r=this.length-t;if(r>0){let s=i[i.length-1];s instanceof n?i[i.length-1]=new n(s.length+r):i.push(null,new n(r-1))}if(e>0){let s=i[0];s instanceof n?i[0]=new n(e+s.length):
i.unshift(new n(e-1),null)}return Xe.of(i)}decomposeLeft(e,t){t.push(new n(e-1),null)}decomposeRight(e,t){t.push(null,new n(this.length-e-1))}updateHeight(e,t=0,i=!1,r){let s=t+this.length;if(r&&r.from<=
t+this.length&&r.more){let o=[],l=Math.max(t,r.from),a=-1;for(r.from>t&&o.push(new n(r.from-t-1).updateHeight(e,t));l<=s&&r.more;){let c=e.doc.lineAt(l).length;o.length&&o.push(null);let f=r.heights[r.
index++],d=0;f<0&&(d=-f,f=r.heights[r.index++]),a==-1?a=f:Math.abs(f-a)>=ss&&(a=-2);let p=new tt(c,f,d);p.outdated=!1,o.push(p),l+=c+1}l<=s&&o.push(null,new n(s-l).updateHeight(e,l));let h=Xe.of(o);return(a<
0||Math.abs(h.height-this.height)>=ss||Math.abs(a-this.heightMetrics(e,t).perLine)>=ss)&&(si=!0),ds(this,h)}else(i||this.outdated)&&(this.setHeight(e.heightForGap(t,t+this.length)),this.outdated=!1);return this}toString(){
return`gap(${this.length})`}},Dl=class extends Xe{constructor(e,t,i){super(e.length+(t?1:0)+i.length,e.height+i.height,(t?1:0)|(e.outdated||i.outdated?2:0)),this.left=e,this.right=i,this.size=e.size+i.
size}get break(){return this.flags&1}blockAt(e,t,i,r){let s=i+this.left.height;return e<s?this.left.blockAt(e,t,i,r):this.right.blockAt(e,t,s,r+this.left.length+this.break)}lineAt(e,t,i,r,s){let o=r+this.
left.height,l=s+this.left.length+this.break,a=t==de.ByHeight?e<o:e<l,h=a?this.left.lineAt(e,t,i,r,s):this.right.lineAt(e,t,i,o,l);if(this.break||(a?h.to<l:h.from>l))return h;let c=t==de.ByPosNoHeight?
de.ByPosNoHeight:de.ByPos;return a?h.join(this.right.lineAt(l,c,i,o,l)):this.left.lineAt(l,c,i,r,s).join(h)}forEachLine(e,t,i,r,s,o){let l=r+this.left.height,a=s+this.left.length+this.break;if(this.break)
e<a&&this.left.forEachLine(e,t,i,r,s,o),t>=a&&this.right.forEachLine(e,t,i,l,a,o);else{let h=this.lineAt(a,de.ByPos,i,r,s);e<h.from&&this.left.forEachLine(e,Math.min(t,h.from-1),i,r,s,o),h.to>=e&&h.from<=
t&&o(h),t>h.to&&this.right.forEachLine(Math.max(e,h.to+1),t,i,l,a,o)}}replace(e,t,i){let r=this.left.length+this.break;if(t<r)return this.balanced(this.left.replace(e,t,i),this.right);if(e>this.left.length)
return this.balanced(this.left,this.right.replace(e-r,t-r,i));let s=[];e>0&&this.decomposeLeft(e,s);let o=s.length;for(let l of i)s.push(l);if(e>0&&fu(s,o-1),t<this.length){let l=s.length;this.decomposeRight(
t,s),fu(s,l)}return Xe.of(s)}decomposeLeft(e,t){let i=this.left.length;if(e<=i)return this.left.decomposeLeft(e,t);t.push(this.left),this.break&&(i++,e>=i&&t.push(null)),e>i&&this.right.decomposeLeft(
e-i,t)}decomposeRight(e,t){let i=this.left.length,r=i+this.break;if(e>=r)return this.right.decomposeRight(e-r,t);e<i&&this.left.decomposeRight(e,t),this.break&&e<r&&t.push(null),t.push(this.right)}balanced(e,t){
return e.size>2*t.size||t.size>2*e.size?Xe.of(this.break?[e,null,t]:[e,t]):(this.left=ds(this.left,e),this.right=ds(this.right,t),this.setHeight(e.height+t.height),this.outdated=e.outdated||t.outdated,
this.size=e.size+t.size,this.length=e.length+this.break+t.length,this)}updateHeight(e,t=0,i=!1,r){let{left:s,right:o}=this,l=t+s.length+this.break,a=null;return r&&r.from<=t+s.length&&r.more?a=s=s.updateHeight(
e,t,i,r):s.updateHeight(e,t,i),r&&r.from<=l+o.length&&r.more?a=o=o.updateHeight(e,l,i,r):o.updateHeight(e,l,i),a?this.balanced(s,o):(this.height=this.left.height+this.right.height,this.outdated=!1,this)}toString(){
return this.left+(this.break?" ":"-")+this.right}};function fu(n,e){let t,i;n[e]==null&&(t=n[e-1])instanceof en&&(i=n[e+1])instanceof en&&n.splice(e-1,3,new en(t.length+1+i.length))}var Iv=5,Pl=class n{constructor(e,t){
this.pos=e,this.oracle=t,this.nodes=[],this.lineStart=-1,this.lineEnd=-1,this.covering=null,this.writtenTo=e}get isCovered(){return this.covering&&this.nodes[this.nodes.length-1]==this.covering}span(e,t){
if(this.lineStart>-1){let i=Math.min(t,this.lineEnd),r=this.nodes[this.nodes.length-1];r instanceof tt?r.length+=i-this.pos:(i>this.pos||!this.isCovered)&&this.nodes.push(new tt(i-this.pos,-1,0)),this.
writtenTo=i,t>i&&(this.nodes.push(null),this.writtenTo++,this.lineStart=-1)}this.pos=t}point(e,t,i){if(e<t||i.heightRelevant){let r=i.widget?i.widget.estimatedHeight:0,s=i.widget?i.widget.lineBreaks:0;
r<0&&(r=this.oracle.lineHeight);let o=t-e;i.block?this.addBlock(new ps(o,r,i)):(o||s||r>=Iv)&&this.addLineDeco(r,s,o)}else t>e&&this.span(e,t);this.lineEnd>-1&&this.lineEnd<this.pos&&(this.lineEnd=this.
oracle.doc.lineAt(this.pos).to)}enterLine(){if(this.lineStart>-1)return;let{from:e,to:t}=this.oracle.doc.lineAt(this.pos);this.lineStart=e,this.lineEnd=t,this.writtenTo<e&&((this.writtenTo<e-1||this.nodes[this.
nodes.length-1]==null)&&this.nodes.push(this.blankContent(this.writtenTo,e-1)),this.nodes.push(null)),this.pos>e&&this.nodes.push(new tt(this.pos-e,-1,0)),this.writtenTo=this.pos}blankContent(e,t){let i=new en(
t-e);return this.oracle.doc.lineAt(e).to==t&&(i.flags|=4),i}ensureLine(){this.enterLine();let e=this.nodes.length?this.nodes[this.nodes.length-1]:null;if(e instanceof tt)return e;let t=new tt(0,-1,0);
return this.nodes.push(t),t}addBlock(e){this.enterLine();let t=e.deco;t&&t.startSide>0&&!this.isCovered&&this.ensureLine(),this.nodes.push(e),this.writtenTo=this.pos=this.pos+e.length,t&&t.endSide>0&&
(this.covering=e)}addLineDeco(e,t,i){let r=this.ensureLine();r.length+=i,r.collapsed+=i,r.widgetHeight=Math.max(r.widgetHeight,e),r.breaks+=t,this.writtenTo=this.pos=this.pos+i}finish(e){let t=this.nodes.
length==0?null:this.nodes[this.nodes.length-1];this.lineStart>-1&&!(t instanceof tt)&&!this.isCovered?this.nodes.push(new tt(0,-1,0)):(this.writtenTo<this.pos||t==null)&&this.nodes.push(this.blankContent(
this.writtenTo,this.pos));let i=e;for(let r of this.nodes)r instanceof tt&&r.updateHeight(this.oracle,i),i+=r?r.length:1;return this.nodes}static build(e,t,i,r){let s=new n(i,e);return ae.spans(t,i,r,
s,0),s.finish(i)}};function Bv(n,e,t){let i=new Ll;return ae.compare(n,e,t,i,0),i.changes}var Ll=class{constructor(){this.changes=[]}compareRange(){}comparePoint(e,t,i,r){(e<t||i&&i.heightRelevant||r&&
r.heightRelevant)&&Yn(e,t,this.changes,5)}};function Fv(n,e){let t=n.getBoundingClientRect(),i=n.ownerDocument,r=i.defaultView||window,s=Math.max(0,t.left),o=Math.min(r.innerWidth,t.right),l=Math.max(
0,t.top),a=Math.min(r.innerHeight,t.bottom);for(let h=n.parentNode;h&&h!=i.body;)if(_e(h)){let c=window.getComputedStyle(h);if((h.scrollHeight>h.clientHeight||h.scrollWidth>h.clientWidth)&&c.overflow!=
"visible"){let f=h.getBoundingClientRect();s=Math.max(s,f.left),o=Math.min(o,f.right),l=Math.max(l,f.top),a=Math.min(h==n.parentNode?r.innerHeight:a,f.bottom)}h=c.position=="absolute"||c.position=="fi\
xed"?h.offsetParent:h.parentNode}else if(h.nodeType==11)h=h.host;else break;return{left:s-t.left,right:Math.max(s,o)-t.left,top:l-(t.top+e),bottom:Math.max(l,a)-(t.top+e)}}function Vv(n){let e=n.getBoundingClientRect(),
t=n.ownerDocument.defaultView||window;return e.left<t.innerWidth&&e.right>0&&e.top<t.innerHeight&&e.bottom>0}function Hv(n,e){let t=n.getBoundingClientRect();return{left:0,right:t.right-t.left,top:e,bottom:t.
bottom-(t.top+e)}}var Vi=class{constructor(e,t,i,r){this.from=e,this.to=t,this.size=i,this.displaySize=r}static same(e,t){if(e.length!=t.length)return!1;for(let i=0;i<e.length;i++){let r=e[i],s=t[i];if(r.
from!=s.from||r.to!=s.to||r.size!=s.size)return!1}return!0}draw(e,t){return J.replace({widget:new Il(this.displaySize*(t?e.scaleY:e.scaleX),t)}).range(this.from,this.to)}},Il=class extends Ot{constructor(e,t){
super(),this.size=e,this.vertical=t}eq(e){return e.size==this.size&&e.vertical==this.vertical}toDOM(){let e=document.createElement("div");return this.vertical?e.style.height=this.size+"px":(e.style.width=
this.size+"px",e.style.height="2px",e.style.display="inline-block"),e}get estimatedHeight(){return this.vertical?this.size:-1}},ms=class{constructor(e,t){this.view=e,this.state=t,this.pixelViewport={left:0,
right:window.innerWidth,top:0,bottom:0},this.inView=!0,this.paddingTop=0,this.paddingBottom=0,this.contentDOMWidth=0,this.contentDOMHeight=0,this.editorHeight=0,this.editorWidth=0,this.scaleX=1,this.scaleY=
1,this.scrollOffset=0,this.scrolledToBottom=!1,this.scrollAnchorPos=0,this.scrollAnchorHeight=-1,this.scaler=Bl,this.scrollTarget=null,this.printing=!1,this.mustMeasureContent=!0,this.defaultTextDirection=
pe.LTR,this.visibleRanges=[],this.mustEnforceCursorAssoc=!1;let i=t.facet(ta).some(r=>typeof r!="function"&&r.class=="cm-lineWrapping");this.heightOracle=new Ml(i),this.stateDeco=du(t),this.heightMap=
Xe.empty().applyChanges(this.stateDeco,Z.empty,this.heightOracle.setDoc(t.doc),[new ct(0,0,0,t.doc.length)]);for(let r=0;r<2&&(this.viewport=this.getViewport(0,null),!!this.updateForViewport());r++);this.
updateViewportLines(),this.lineGaps=this.ensureLineGaps([]),this.lineGapDeco=J.set(this.lineGaps.map(r=>r.draw(this,i))),this.scrollParent=e.scrollDOM,this.computeVisibleRanges()}updateForViewport(){let e=[
this.viewport],{main:t}=this.state.selection;for(let i=0;i<=1;i++){let r=i?t.head:t.anchor;if(!e.some(({from:s,to:o})=>r>=s&&r<=o)){let{from:s,to:o}=this.lineBlockAt(r);e.push(new Un(s,o))}}return this.
viewports=e.sort((i,r)=>i.from-r.from),this.updateScaler()}updateScaler(){let e=this.scaler;return this.scaler=this.heightMap.height<=7e6?Bl:Fl.get(this.heightOracle,this.heightMap,this.viewports),e.eq(
this.scaler)?0:2}updateViewportLines(){this.viewportLines=[],this.heightMap.forEachLine(this.viewport.from,this.viewport.to,this.heightOracle.setDoc(this.state.doc),0,0,e=>{this.viewportLines.push(Ni(
e,this.scaler))})}update(e,t=null){this.state=e.state;let i=this.stateDeco;this.stateDeco=du(this.state);let r=e.changedRanges,s=ct.extendWithRanges(r,Bv(i,this.stateDeco,e?e.changes:Fe.empty(this.state.
doc.length))),o=this.heightMap.height,l=this.scrolledToBottom?null:this.scrollAnchorAt(this.scrollOffset);uu(),this.heightMap=this.heightMap.applyChanges(this.stateDeco,e.startState.doc,this.heightOracle.
setDoc(this.state.doc),s),(this.heightMap.height!=o||si)&&(e.flags|=2),l?(this.scrollAnchorPos=e.changes.mapPos(l.from,-1),this.scrollAnchorHeight=l.top):(this.scrollAnchorPos=-1,this.scrollAnchorHeight=
o);let a=s.length?this.mapViewport(this.viewport,e.changes):this.viewport;(t&&(t.range.head<a.from||t.range.head>a.to)||!this.viewportIsAppropriate(a))&&(a=this.getViewport(0,t));let h=a.from!=this.viewport.
from||a.to!=this.viewport.to;this.viewport=a,e.flags|=this.updateForViewport(),(h||!e.changes.empty||e.flags&2)&&this.updateViewportLines(),(this.lineGaps.length||this.viewport.to-this.viewport.from>4e3)&&
this.updateLineGaps(this.ensureLineGaps(this.mapLineGaps(this.lineGaps,e.changes))),e.flags|=this.computeVisibleRanges(e.changes),t&&(this.scrollTarget=t),!this.mustEnforceCursorAssoc&&(e.selectionSet||
e.focusChanged)&&e.view.lineWrapping&&e.state.selection.main.empty&&e.state.selection.main.assoc&&!e.state.facet(Gg)&&(this.mustEnforceCursorAssoc=!0)}measure(){let{view:e}=this,t=e.contentDOM,i=window.
getComputedStyle(t),r=this.heightOracle,s=i.whiteSpace;this.defaultTextDirection=i.direction=="rtl"?pe.RTL:pe.LTR;let o=this.heightOracle.mustRefreshForWrapping(s)||this.mustMeasureContent==="refresh",
l=t.getBoundingClientRect(),a=o||this.mustMeasureContent||this.contentDOMHeight!=l.height;this.contentDOMHeight=l.height,this.mustMeasureContent=!1;let h=0,c=0;if(l.width&&l.height){let{scaleX:A,scaleY:S}=_u(
t,l);(A>.005&&Math.abs(this.scaleX-A)>.005||S>.005&&Math.abs(this.scaleY-S)>.005)&&(this.scaleX=A,this.scaleY=S,h|=16,o=a=!0)}let f=(parseInt(i.paddingTop)||0)*this.scaleY,d=(parseInt(i.paddingBottom)||
0)*this.scaleY;(this.paddingTop!=f||this.paddingBottom!=d)&&(this.paddingTop=f,this.paddingBottom=d,h|=18),this.editorWidth!=e.scrollDOM.clientWidth&&(r.lineWrapping&&(a=!0),this.editorWidth=e.scrollDOM.
clientWidth,h|=16);let p=Ou(this.view.contentDOM,!1).y;p!=this.scrollParent&&(this.scrollParent=p,this.scrollAnchorHeight=-1,this.scrollOffset=0);let m=this.getScrollOffset();this.scrollOffset!=m&&(this.
scrollAnchorHeight=-1,this.scrollOffset=m),this.scrolledToBottom=Du(this.scrollParent||e.win);let g=(this.printing?Hv:Fv)(t,this.paddingTop),v=g.top-this.pixelViewport.top,w=g.bottom-this.pixelViewport.
bottom;this.pixelViewport=g;let b=this.pixelViewport.bottom>this.pixelViewport.top&&this.pixelViewport.right>this.pixelViewport.left;if(b!=this.inView&&(this.inView=b,b&&(a=!0)),!this.inView&&!this.scrollTarget&&
!Vv(e.dom))return 0;let y=l.width,x=this.contentDOMWidth;if((x!=y||this.editorHeight!=e.scrollDOM.clientHeight)&&(this.contentDOMWidth=l.width,this.editorHeight=e.scrollDOM.clientHeight,h|=16),a){let A=e.
docView.measureVisibleLineHeights(this.viewport);if(r.mustRefreshForHeights(A)&&(o=!0),o||r.lineWrapping&&Math.abs(y-x)>r.charWidth){let{lineHeight:S,charWidth:T,textHeight:P}=e.docView.measureTextSize();
o=S>0&&r.refresh(s,S,T,P,Math.max(5,y/T),A),o&&(e.docView.minWidth=0,h|=16)}v>0&&w>0?c=Math.max(v,w):v<0&&w<0&&(c=Math.min(v,w)),uu();for(let S of this.viewports){let T=S.from==this.viewport.from?A:e.
docView.measureVisibleLineHeights(S),P=this.lineGaps.length&&this.heightOracle.lineWrapping?this.lineGaps:null;this.heightMap=(o?Xe.empty().applyChanges(this.stateDeco,Z.empty,this.heightOracle,[new ct(
0,0,0,e.state.doc.length)]):this.heightMap).updateHeight(r,0,o,new Nl(S.from,T,P))}si&&(h|=2)}let k=!this.viewportIsAppropriate(this.viewport,c)||this.scrollTarget&&(this.scrollTarget.range.head<this.
viewport.from||this.scrollTarget.range.head>this.viewport.to);return k&&(h&2&&(h|=this.updateScaler()),this.viewport=this.getViewport(c,this.scrollTarget),h|=this.updateForViewport()),(h&2||k)&&this.updateViewportLines(),
(this.lineGaps.length||this.viewport.to-this.viewport.from>4e3)&&this.updateLineGaps(this.ensureLineGaps(o?[]:this.lineGaps,e)),h|=this.computeVisibleRanges(),this.mustEnforceCursorAssoc&&this.view.hasFocus&&
(this.mustEnforceCursorAssoc=!1,e.docView.enforceCursorAssoc()),h}setMustMeasure(){this.mustMeasureContent||(this.mustMeasureContent=!0)}get visibleTop(){return this.scaler.fromDOM(this.pixelViewport.
top)}get visibleBottom(){return this.scaler.fromDOM(this.pixelViewport.bottom)}getViewport(e,t){let i=.5-Math.max(-.5,Math.min(.5,e/1e3/2)),r=this.heightMap,s=this.heightOracle,{visibleTop:o,visibleBottom:l}=this,
a=new Un(r.lineAt(o-i*1e3,de.ByHeight,s,0,0).from,r.lineAt(l+(1-i)*1e3,de.ByHeight,s,0,0).to);if(t){let{head:h}=t.range;if(h<a.from||h>a.to){let c=Math.min(this.editorHeight,this.pixelViewport.bottom-
this.pixelViewport.top),f=r.lineAt(h,de.ByPos,s,0,0),d;t.y=="center"?d=(f.top+f.bottom)/2-c/2:t.y=="start"||t.y=="nearest"&&h<a.from?d=f.top:d=f.bottom-c,a=new Un(r.lineAt(d-1e3/2,de.ByHeight,s,0,0).from,
r.lineAt(d+c+1e3/2,de.ByHeight,s,0,0).to)}}return a}mapViewport(e,t){let i=t.mapPos(e.from,-1),r=t.mapPos(e.to,1);return new Un(this.heightMap.lineAt(i,de.ByPos,this.heightOracle,0,0).from,this.heightMap.
lineAt(r,de.ByPos,this.heightOracle,0,0).to)}viewportIsAppropriate({from:e,to:t},i=0){if(!this.inView)return!0;let{top:r}=this.heightMap.lineAt(e,de.ByPos,this.heightOracle,0,0),{bottom:s}=this.heightMap.
lineAt(t,de.ByPos,this.heightOracle,0,0),{visibleTop:o,visibleBottom:l}=this;return(e==0||r<=o-Math.max(10,Math.min(-i,250)))&&(t==this.state.doc.length||s>=l+Math.max(10,Math.min(i,250)))&&r>o-2*1e3&&
s<l+2*1e3}mapLineGaps(e,t){if(!e.length||t.empty)return e;let i=[];for(let r of e)t.touchesRange(r.from,r.to)||i.push(new Vi(t.mapPos(r.from),t.mapPos(r.to),r.size,r.displaySize));return i}ensureLineGaps(e,t){
let i=this.heightOracle.lineWrapping,r=i?1e4:2e3,s=r>>1,o=r<<1;if(this.defaultTextDirection!=pe.LTR&&!i)return[];let l=[],a=(c,f,d,p)=>{if(f-c<s)return;let m=this.state.selection.main,g=[m.from];m.empty||
g.push(m.to);for(let w of g)if(w>c&&w<f){a(c,w-10,d,p),a(w+10,f,d,p);return}let v=$v(e,w=>w.from>=d.from&&w.to<=d.to&&Math.abs(w.from-c)<s&&Math.abs(w.to-f)<s&&!g.some(b=>w.from<b&&w.to>b));if(!v){if(f<
d.to&&t&&i&&t.visibleRanges.some(y=>y.from<=f&&y.to>=f)){let y=t.moveToLineBoundary(R.cursor(f),!1,!0).head;y>c&&(f=y)}let w=this.gapSize(d,c,f,p),b=i||w<2e6?w:2e6;v=new Vi(c,f,w,b)}l.push(v)},h=c=>{if(c.
length<o||c.type!=qe.Text)return;let f=Wv(c.from,c.to,this.stateDeco);if(f.total<o)return;let d=this.scrollTarget?this.scrollTarget.range.head:null,p,m;if(i){let g=r/this.heightOracle.lineLength*this.
heightOracle.lineHeight,v,w;if(d!=null){let b=ts(f,d),y=((this.visibleBottom-this.visibleTop)/2+g)/c.height;v=b-y,w=b+y}else v=(this.visibleTop-c.top-g)/c.height,w=(this.visibleBottom-c.top+g)/c.height;
p=es(f,v),m=es(f,w)}else{let g=f.total*this.heightOracle.charWidth,v=r*this.heightOracle.charWidth,w=0;if(g>2e6)for(let A of e)A.from>=c.from&&A.from<c.to&&A.size!=A.displaySize&&A.from*this.heightOracle.
charWidth+w<this.pixelViewport.left&&(w=A.size-A.displaySize);let b=this.pixelViewport.left+w,y=this.pixelViewport.right+w,x,k;if(d!=null){let A=ts(f,d),S=((y-b)/2+v)/g;x=A-S,k=A+S}else x=(b-v)/g,k=(y+
v)/g;p=es(f,x),m=es(f,k)}p>c.from&&a(c.from,p,c,f),m<c.to&&a(m,c.to,c,f)};for(let c of this.viewportLines)Array.isArray(c.type)?c.type.forEach(h):h(c);return l}gapSize(e,t,i,r){let s=ts(r,i)-ts(r,t);return this.
heightOracle.lineWrapping?e.height*s:r.total*this.heightOracle.charWidth*s}updateLineGaps(e){Vi.same(e,this.lineGaps)||(this.lineGaps=e,this.lineGapDeco=J.set(e.map(t=>t.draw(this,this.heightOracle.lineWrapping))))}computeVisibleRanges(e){
let t=this.stateDeco;this.lineGaps.length&&(t=t.concat(this.lineGapDeco));let i=[];ae.spans(t,this.viewport.from,this.viewport.to,{span(s,o){i.push({from:s,to:o})},point(){}},20);let r=0;if(i.length!=
this.visibleRanges.length)r=12;else for(let s=0;s<i.length&&!(r&8);s++){let o=this.visibleRanges[s],l=i[s];(o.from!=l.from||o.to!=l.to)&&(r|=4,e&&e.mapPos(o.from,-1)==l.from&&e.mapPos(o.to,1)==l.to||(r|=
8))}return this.visibleRanges=i,r}lineBlockAt(e){return e>=this.viewport.from&&e<=this.viewport.to&&this.viewportLines.find(t=>t.from<=e&&t.to>=e)||Ni(this.heightMap.lineAt(e,de.ByPos,this.heightOracle,
0,0),this.scaler)}lineBlockAtHeight(e){return e>=this.viewportLines[0].top&&e<=this.viewportLines[this.viewportLines.length-1].bottom&&this.viewportLines.find(t=>t.top<=e&&t.bottom>=e)||Ni(this.heightMap.
lineAt(this.scaler.fromDOM(e),de.ByHeight,this.heightOracle,0,0),this.scaler)}getScrollOffset(){return this.scrollParent==this.view.scrollDOM?this.scrollParent.scrollTop*this.scaleY:(this.scrollParent?
this.scrollParent.getBoundingClientRect().top:0)-this.view.contentDOM.getBoundingClientRect().top}scrollAnchorAt(e){let t=this.lineBlockAtHeight(e+12-this.paddingTop);return t.from>=this.viewport.from||
this.viewportLines[0].top-e>200?t:this.viewportLines[0]}elementAtHeight(e){return Ni(this.heightMap.blockAt(this.scaler.fromDOM(e),this.heightOracle,0,0),this.scaler)}get docHeight(){return this.scaler.
toDOM(this.heightMap.height)}get contentHeight(){return this.docHeight+this.paddingTop+this.paddingBottom}},Un=class{constructor(e,t){this.from=e,this.to=t}};function Wv(n,e,t){let i=[],r=n,s=0;return ae.
spans(t,n,e,{span(){},point(o,l){o>r&&(i.push({from:r,to:o}),s+=o-r),r=l}},20),r<e&&(i.push({from:r,to:e}),s+=e-r),{total:s,ranges:i}}function es({total:n,ranges:e},t){if(t<=0)return e[0].from;if(t>=1)
return e[e.length-1].to;let i=Math.floor(n*t);for(let r=0;;r++){let{from:s,to:o}=e[r],l=o-s;if(i<=l)return s+i;i-=l}}function ts(n,e){let t=0;for(let{from:i,to:r}of n.ranges){if(e<=r){t+=e-i;break}t+=
r-i}return t/n.total}function $v(n,e){for(let t of n)if(e(t))return t}var Bl={toDOM(n){return n},fromDOM(n){return n},scale:1,eq(n){return n==this}};function du(n){let e=n.facet(As).filter(i=>typeof i!=
"function"),t=n.facet(na).filter(i=>typeof i!="function");return t.length&&e.push(ae.join(t)),e}var Fl=class n{constructor(e,t){this.scale=e,this.viewports=t}static get(e,t,i){let r=0,s=0,o=0,l=i.map(
({from:h,to:c})=>{let f=t.lineAt(h,de.ByPos,e,0,0).top,d=t.lineAt(c,de.ByPos,e,0,0).bottom;return r+=d-f,{from:h,to:c,top:f,bottom:d,domTop:0,domBottom:0}});if(t.height-r<10)return Bl;let a=(7e6-r)/(t.
height-r);for(let h of l)h.domTop=o+(h.top-s)*a,o=h.domBottom=h.domTop+(h.bottom-h.top),s=h.bottom;return new n(a,l)}toDOM(e){for(let t=0,i=0,r=0;;t++){let s=t<this.viewports.length?this.viewports[t]:
null;if(!s||e<s.top)return r+(e-i)*this.scale;if(e<=s.bottom)return s.domTop+(e-s.top);i=s.bottom,r=s.domBottom}}fromDOM(e){for(let t=0,i=0,r=0;;t++){let s=t<this.viewports.length?this.viewports[t]:null;
if(!s||e<s.domTop)return i+(e-r)/this.scale;if(e<=s.domBottom)return s.top+(e-s.domTop);i=s.bottom,r=s.domBottom}}eq(e){return e instanceof n?this.scale==e.scale&&this.viewports.length==e.viewports.length&&
this.viewports.every((t,i)=>t.from==e.viewports[i].from&&t.to==e.viewports[i].to):!1}};function Ni(n,e){if(e.scale==1)return n;let t=e.toDOM(n.top),i=e.toDOM(n.bottom);return new ht(n.from,n.length,t,
i-t,Array.isArray(n._content)?n._content.map(r=>Ni(r,e)):n._content)}var ns=L.define({combine:n=>n.join(" ")}),Vl=L.define({combine:n=>n.indexOf(!0)>-1}),Hl=et.newName(),vf=et.newName(),wf=et.newName(),
yf={"&light":"."+vf,"&dark":"."+wf};function Wl(n,e,t){return new et(e,{finish(i){return/&/.test(i)?i.replace(/&\w*/,r=>{if(r=="&")return n;if(!t||!t[r])throw new RangeError(`Unsupported selector: ${r}`);
return t[r]}):n+" "+i}})}var jv=Wl("."+Hl,{"&":{position:"relative !important",boxSizing:"border-box","&.cm-focused":{outline:"1px dotted #212121"},display:"flex !important",flexDirection:"column"},".\
cm-scroller":{display:"flex !important",alignItems:"flex-start !important",fontFamily:"monospace",lineHeight:1.4,height:"100%",overflowX:"auto",position:"relative",zIndex:0,overflowAnchor:"none","--sc\
roll-offset":"","& > *":{transform:"translateY(var(--scroll-offset))"}},".cm-content":{margin:0,flexGrow:2,flexShrink:0,display:"block",whiteSpace:"pre",wordWrap:"normal",boxSizing:"border-box",minHeight:"\
100%",padding:"4px 0",outline:"none","&[contenteditable=true]":{WebkitUserModify:"read-write-plaintext-only"}},".cm-lineWrapping":{whiteSpace_fallback:"pre-wrap",whiteSpace:"break-spaces",wordBreak:"b\
reak-word",overflowWrap:"anywhere",flexShrink:1},"&light .cm-content":{caretColor:"black"},"&dark .cm-content":{caretColor:"white"},".cm-line":{display:"block",padding:"0 2px 0 6px"},".cm-wrapper-part\
ial-top":{borderTopWidth:"0 !important",paddingTop:"0 !important"},".cm-layer":{userSelect:"none",position:"absolute",left:0,top:0,contain:"size style","& > *":{position:"absolute"}},"&light .cm-selec\
tionBackground":{background:"#d9d9d9"},"&dark .cm-selectionBackground":{background:"#222"},"&light.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":{background:"#d7d4f0"},"&dark\
.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":{background:"#233"},".cm-cursorLayer":{pointerEvents:"none"},"&.cm-focused > .cm-scroller > .cm-cursorLayer":{animation:"steps(\
1) cm-blink 1.2s infinite"},"@keyframes cm-blink":{"0%":{},"50%":{opacity:0},"100%":{}},"@keyframes cm-blink2":{"0%":{},"50%":{opacity:0},"100%":{}},".cm-cursor, .cm-dropCursor":{borderLeft:"1.2px sol\
id black",marginLeft:"-0.6px",pointerEvents:"none"},".cm-cursor":{display:"none"},"&dark .cm-cursor":{borderLeftColor:"#ddd"},".cm-selectionHandle":{backgroundColor:"currentColor",width:"1.5px",display:"\
none"},".cm-selectionHandle-start::before, .cm-selectionHandle-end::before":{content:'""',backgroundColor:"inherit",borderRadius:"50%",width:"8px",height:"8px",position:"absolute",left:"-3.25px"},".cm\
-selectionHandle-start::before":{top:"-8px"},".cm-selectionHandle-end::before":{bottom:"-8px"},".cm-dropCursor":{position:"absolute"},"&.cm-focused > .cm-scroller > .cm-cursorLayer .cm-cursor":{display:"\
block"},"&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionHandle":{display:"block"},".cm-iso":{unicodeBidi:"isolate"},".cm-announced":{position:"fixed",top:"-10000px"},"@media print":{".c\
m-announced":{display:"none"}},"&light .cm-activeLine":{backgroundColor:"#cceeff44"},"&dark .cm-activeLine":{backgroundColor:"#99eeff33"},"&light .cm-specialChar":{color:"red"},"&dark .cm-specialChar":{
color:"#f78"},".cm-gutters":{flexShrink:0,display:"flex",height:"100%",boxSizing:"border-box",zIndex:200},".cm-gutters-before":{insetInlineStart:0},".cm-gutters-after":{insetInlineEnd:0},"&light .cm-g\
utters":{backgroundColor:"#f5f5f5",color:"#6c6c6c",border:"0px solid #ddd","&.cm-gutters-before":{borderRightWidth:"1px"},"&.cm-gutters-after":{borderLeftWidth:"1px"}},"&dark .cm-gutters":{backgroundColor:"\
#333338",color:"#ccc"},".cm-gutter":{display:"flex !important",flexDirection:"column",flexShrink:0,boxSizing:"border-box",minHeight:"100%",overflow:"hidden"},".cm-gutterElement":{boxSizing:"border-box"},
".cm-lineNumbers .cm-gutterElement":{padding:"0 3px 0 5px",minWidth:"20px",textAlign:"right",whiteSpace:"nowrap"},"&light .cm-activeLineGutter":{backgroundColor:"#e2f2ff"},"&dark .cm-activeLineGutter":{
backgroundColor:"#222227"},".cm-panels":{boxSizing:"border-box",position:"sticky",left:0,right:0,zIndex:300},"&light .cm-panels":{backgroundColor:"#f5f5f5",color:"black"},".cm-panels-top":{top:"0"},".\
cm-panels-bottom":{bottom:"0"},"&light .cm-panels-top":{borderBottom:"1px solid #ddd"},"&light .cm-panels-bottom":{borderTop:"1px solid #ddd"},"&dark .cm-panels":{backgroundColor:"#333338",color:"whit\
e"},".cm-dialog":{padding:"2px 19px 4px 6px",position:"relative","& label":{fontSize:"80%"}},".cm-dialog-close":{position:"absolute",top:"3px",right:"4px",backgroundColor:"inherit",border:"none",font:"\
inherit",fontSize:"14px",padding:"0"},".cm-tab":{display:"inline-block",overflow:"hidden",verticalAlign:"bottom"},".cm-widgetBuffer":{verticalAlign:"baseline",height:"1em",width:0,display:"inline"},".\
cm-placeholder":{color:"#888",display:"inline-block",verticalAlign:"top",userSelect:"none"},".cm-highlightSpace":{background:"radial-gradient(circle at 50% 55%, #aaa 20%, transparent 0) no-repeat",backgroundSize:"\
.4em",backgroundPosition:"calc(min(50%, 0px)) center"},".cm-highlightTab":{backgroundImage:`url('data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="200" height="20"><path stroke="%23888\
" stroke-width="1" fill="none" d="M1 10H196L190 5M190 15L196 10M197 4L197 16"/></svg>')`,backgroundSize:"auto 100%",backgroundPosition:"right 90%",backgroundRepeat:"no-repeat"},".cm-trailingSpace":{backgroundColor:"\
#ff332255"},".cm-button":{verticalAlign:"middle",color:"inherit",fontSize:"70%",padding:".2em 1em",borderRadius:"1px"},"&light .cm-button":{backgroundImage:"linear-gradient(#eff1f5, #d9d9df)",border:"\
1px solid #888","&:active":{backgroundImage:"linear-gradient(#b4b4b4, #d0d3d6)"}},"&dark .cm-button":{backgroundImage:"linear-gradient(#393939, #111)",border:"1px solid #888","&:active":{backgroundImage:"\
linear-gradient(#111, #333)"}},".cm-textfield":{verticalAlign:"middle",color:"inherit",fontSize:"70%",border:"1px solid silver",padding:".2em .5em"},"&light .cm-textfield":{backgroundColor:"white"},"&\
dark .cm-textfield":{border:"1px solid #555",backgroundColor:"inherit"}},yf),qv={childList:!0,characterData:!0,subtree:!0,attributes:!0,characterDataOldValue:!0},tl=M.ie&&M.ie_version<=11,$l=class{constructor(e){
this.view=e,this.active=!1,this.editContext=null,this.selectionRange=new cl,this.selectionChanged=!1,this.delayedFlush=-1,this.resizeTimeout=-1,this.queue=[],this.delayedAndroidKey=null,this.flushingAndroidKey=
-1,this.lastChange=0,this.scrollTargets=[],this.intersection=null,this.resizeScroll=null,this.intersecting=!1,this.gapIntersection=null,this.gaps=[],this.printQuery=null,this.parentCheck=-1,this.dom=e.
contentDOM,this.observer=new MutationObserver(t=>{for(let i of t)this.queue.push(i);(M.ie&&M.ie_version<=11||M.ios&&e.composing)&&t.some(i=>i.type=="childList"&&i.removedNodes.length||i.type=="charact\
erData"&&i.oldValue.length>i.target.nodeValue.length)?this.flushSoon():M.ios&&t.some(i=>i.type=="childList"&&Array.prototype.some.call(i.addedNodes,Xn))?this.flushSoon():this.flush()}),window.EditContext&&
M.android&&e.constructor.EDIT_CONTEXT!==!1&&!(M.chrome&&M.chrome_version<126)&&(this.editContext=new jl(e),e.state.facet(Vt)&&(e.contentDOM.editContext=this.editContext.editContext)),tl&&(this.onCharData=
t=>{this.queue.push({target:t.target,type:"characterData",oldValue:t.prevValue}),this.flushSoon()}),this.onSelectionChange=this.onSelectionChange.bind(this),this.onResize=this.onResize.bind(this),this.
onPrint=this.onPrint.bind(this),this.onScroll=this.onScroll.bind(this),this.onScrollEnd=this.onScrollEnd.bind(this),window.matchMedia&&(this.printQuery=window.matchMedia("print")),typeof ResizeObserver==
"function"&&(this.resizeScroll=new ResizeObserver(()=>{var t;((t=this.view.docView)===null||t===void 0?void 0:t.lastUpdate)<Date.now()-75&&this.onResize()}),this.resizeScroll.observe(e.scrollDOM)),this.
addWindowListeners(this.win=e.win),this.start(),typeof IntersectionObserver=="function"&&(this.intersection=new IntersectionObserver(t=>{this.parentCheck<0&&(this.parentCheck=setTimeout(this.listenForScroll.
bind(this),1e3)),t.length>0&&t[t.length-1].intersectionRatio>0!=this.intersecting&&(this.intersecting=!this.intersecting,this.intersecting!=this.view.inView&&this.onScrollChanged(document.createEvent(
"Event")))},{threshold:[0,.001]}),this.intersection.observe(this.dom),this.gapIntersection=new IntersectionObserver(t=>{t.length>0&&t[t.length-1].intersectionRatio>0&&this.onScrollChanged(document.createEvent(
"Event"))},{})),this.listenForScroll(),this.readSelectionRange()}onScrollChanged(e){this.view.inputState.runHandlers("scroll",e),this.intersecting&&this.view.measure()}onScroll(e){this.intersecting&&this.
flush(this.pendingRecords().length>0),this.editContext&&this.view.requestMeasure(this.editContext.measureReq),this.onScrollChanged(e)}onScrollEnd(e){M.ios&&this.view.inputState.clearContentOffset()}onResize(){
this.resizeTimeout<0&&(this.resizeTimeout=setTimeout(()=>{this.resizeTimeout=-1,this.view.requestMeasure()},50))}onPrint(e){(e.type=="change"||!e.type)&&!e.matches||(this.view.viewState.printing=!0,this.
view.measure(),setTimeout(()=>{this.view.viewState.printing=!1,this.view.requestMeasure()},500))}updateGaps(e){if(this.gapIntersection&&(e.length!=this.gaps.length||this.gaps.some((t,i)=>t!=e[i]))){this.
gapIntersection.disconnect();for(let t of e)this.gapIntersection.observe(t);this.gaps=e}}onSelectionChange(e){let t=this.selectionChanged;if(!this.readSelectionRange()||this.delayedAndroidKey)return;let{
view:i}=this,r=this.selectionRange;if(i.state.facet(Vt)?i.root.activeElement!=this.dom:!Di(this.dom,r))return;let s=r.anchorNode&&i.docView.tile.nearest(r.anchorNode);if(s&&s.isWidget()&&s.widget.ignoreEvent(
e)){t||(this.selectionChanged=!1);return}(M.ie&&M.ie_version<=11||M.android&&M.chrome)&&!i.state.selection.main.empty&&r.focusNode&&Li(r.focusNode,r.focusOffset,r.anchorNode,r.anchorOffset)?this.flushSoon():
this.flush(!1)}readSelectionRange(){let{view:e}=this,t=e.dom.isConnected?ji(e.root):null;if(!t)return!1;let i=M.safari&&e.root.nodeType==11&&e.root.activeElement==this.dom&&zv(this.view,t)||t;if(!i||this.
selectionRange.eq(i))return!1;let r=Di(this.dom,i);return r&&!this.selectionChanged&&e.inputState.lastFocusTime>Date.now()-200&&e.inputState.lastTouchTime<Date.now()-300&&Bg(this.dom,i)&&this.view.updateState==
0?(this.view.inputState.lastFocusTime=0,e.docView.updateSelection(),!1):(this.selectionRange.setRange(i),r&&(this.selectionChanged=!0),!0)}setSelectionRange(e,t){this.selectionRange.set(e.node,e.offset,
t.node,t.offset),this.selectionChanged=!1}clearSelectionRange(){this.selectionRange.set(null,0,null,0)}listenForScroll(){this.parentCheck=-1;let e=0,t=null;for(let i=this.dom;i;)if(_e(i))!t&&e<this.scrollTargets.
length&&this.scrollTargets[e]==i?e++:t||(t=this.scrollTargets.slice(0,e)),t&&t.push(i),i=i.assignedSlot||i.parentNode;else if(i.nodeType==11)i=i.host;else break;if(e<this.scrollTargets.length&&!t&&(t=
this.scrollTargets.slice(0,e)),t){for(let i of this.scrollTargets)i.removeEventListener("scroll",this.onScroll),i.removeEventListener("scrollend",this.onScrollEnd);for(let i of this.scrollTargets=t)i.
addEventListener("scroll",this.onScroll),i.addEventListener("scrollend",this.onScrollEnd)}}ignore(e){if(!this.active)return e();try{return this.stop(),e()}finally{this.start(),this.clear()}}start(){this.
active||(this.observer.observe(this.dom,qv),tl&&this.dom.addEventListener("DOMCharacterDataModified",this.onCharData),this.active=!0)}stop(){this.active&&(this.active=!1,this.observer.disconnect(),tl&&
this.dom.removeEventListener("DOMCharacterDataModified",this.onCharData))}clear(){this.processRecords(),this.queue.length=0,this.selectionChanged=!1}delayAndroidKey(e,t){var i;if(!this.delayedAndroidKey){
let r=()=>{let s=this.delayedAndroidKey;s&&(this.clearDelayedAndroidKey(),this.view.inputState.lastKeyCode=s.keyCode,this.view.inputState.lastKeyTime=Date.now(),!this.flush()&&s.force&&Jn(this.dom,s.key,
s.keyCode))};this.flushingAndroidKey=this.view.win.requestAnimationFrame(r)}(!this.delayedAndroidKey||e=="Enter")&&(this.delayedAndroidKey={key:e,keyCode:t,force:this.lastChange<Date.now()-50||!!(!((i=
this.delayedAndroidKey)===null||i===void 0)&&i.force)})}clearDelayedAndroidKey(){this.win.cancelAnimationFrame(this.flushingAndroidKey),this.delayedAndroidKey=null,this.flushingAndroidKey=-1}flushSoon(){
this.delayedFlush<0&&(this.delayedFlush=this.view.win.requestAnimationFrame(()=>{this.delayedFlush=-1,this.flush()}))}clearDelayedFlush(){this.delayedFlush>=0&&(this.view.win.cancelAnimationFrame(this.
delayedFlush),this.delayedFlush=-1)}forceFlush(){this.clearDelayedFlush(),this.flush()}pendingRecords(){for(let e of this.observer.takeRecords())this.queue.push(e);return this.queue}processRecords(){let e=this.
pendingRecords();e.length&&(this.queue=[],this.view.viewState.setMustMeasure());let t=-1,i=-1,r=!1;for(let s of e){let o=this.readMutation(s);o&&(o.typeOver&&(r=!0),t==-1?{from:t,to:i}=o:(t=Math.min(o.
from,t),i=Math.max(o.to,i)))}return{from:t,to:i,typeOver:r}}readChange(){let{from:e,to:t,typeOver:i}=this.processRecords(),r=this.selectionChanged&&Di(this.dom,this.selectionRange);if(e<0&&!r)return null;
e>-1&&(this.lastChange=Date.now()),this.view.inputState.lastFocusTime=0,this.selectionChanged=!1;let s=new Tl(this.view,e,t,i);return this.view.docView.domChanged={newSel:s.newSel?s.newSel.main:null},
s}flush(e=!0){if(this.delayedFlush>=0||this.delayedAndroidKey)return!1;e&&this.readSelectionRange();let t=this.selectionChanged,i=this.readChange();if(!i)return this.view.requestMeasure(),!1;let r=this.
view.state;M.android&&M.chrome&&!i.domChanged&&i.newSel&&(i.newSel.main.from==r.selection.main.from||i.newSel.main.to==r.selection.main.to)&&this.view.inputState.scheduleAndroidSelectionEnd();let s=of(
this.view,i);return this.view.state==r&&(i.domChanged||t)&&this.view.update([]),s}readMutation(e){let t=this.view.docView.tile.nearest(e.target);if(!t||t.isWidget())return null;if(t.markDirty(e.type==
"attributes"),e.type=="childList"){let i=pu(t,e.previousSibling||e.target.previousSibling,-1),r=pu(t,e.nextSibling||e.target.nextSibling,1);return{from:i?t.posAfter(i):t.posAtStart,to:r?t.posBefore(r):
t.posAtEnd,typeOver:!1}}else return e.type=="characterData"?{from:t.posAtStart,to:t.posAtEnd,typeOver:e.target.nodeValue==e.oldValue}:null}setWindow(e){e!=this.win&&(this.removeWindowListeners(this.win),
this.win=e,this.addWindowListeners(this.win))}addWindowListeners(e){e.addEventListener("resize",this.onResize),this.printQuery?this.printQuery.addEventListener?this.printQuery.addEventListener("change",
this.onPrint):this.printQuery.addListener(this.onPrint):e.addEventListener("beforeprint",this.onPrint),e.addEventListener("scroll",this.onScroll),e.addEventListener("scrollend",this.onScrollEnd),e.document.
addEventListener("selectionchange",this.onSelectionChange)}removeWindowListeners(e){e.removeEventListener("scroll",this.onScroll),e.removeEventListener("scrollend",this.onScrollEnd),e.removeEventListener(
"resize",this.onResize),this.printQuery?this.printQuery.removeEventListener?this.printQuery.removeEventListener("change",this.onPrint):this.printQuery.removeListener(this.onPrint):e.removeEventListener(
"beforeprint",this.onPrint),e.document.removeEventListener("selectionchange",this.onSelectionChange)}update(e){this.editContext&&(this.editContext.update(e),e.startState.facet(Vt)!=e.state.facet(Vt)&&
(e.view.contentDOM.editContext=e.state.facet(Vt)?this.editContext.editContext:null))}destroy(){var e,t,i;this.stop(),(e=this.intersection)===null||e===void 0||e.disconnect(),(t=this.gapIntersection)===
null||t===void 0||t.disconnect(),(i=this.resizeScroll)===null||i===void 0||i.disconnect();for(let r of this.scrollTargets)r.removeEventListener("scroll",this.onScroll),r.removeEventListener("scrollend",
this.onScrollEnd);this.removeWindowListeners(this.win),clearTimeout(this.parentCheck),clearTimeout(this.resizeTimeout),this.win.cancelAnimationFrame(this.delayedFlush),this.win.cancelAnimationFrame(this.
flushingAndroidKey),this.editContext&&(this.view.contentDOM.editContext=null,this.editContext.destroy())}};function pu(n,e,t){for(;e;){let i=be.get(e);if(i&&i.parent==n)return i;let r=e.parentNode;e=r!=
n.dom?r:t>0?e.nextSibling:e.previousSibling}return null}function mu(n,e){let t=e.startContainer,i=e.startOffset,r=e.endContainer,s=e.endOffset,o=n.docView.domAtPos(n.state.selection.main.anchor,1);return Li(
o.node,o.offset,r,s)&&([t,i,r,s]=[r,s,t,i]),{anchorNode:t,anchorOffset:i,focusNode:r,focusOffset:s}}function zv(n,e){if(e.getComposedRanges){let r=e.getComposedRanges(n.root)[0];if(r)return mu(n,r)}let t=null;
function i(r){r.preventDefault(),r.stopImmediatePropagation(),t=r.getTargetRanges()[0]}return n.contentDOM.addEventListener("beforeinput",i,!0),n.dom.ownerDocument.execCommand("indent"),n.contentDOM.removeEventListener(
"beforeinput",i,!0),t?mu(n,t):null}var jl=class{constructor(e){this.from=0,this.to=0,this.pendingContextChange=null,this.handlers=Object.create(null),this.composing=null,this.resetRange(e.state);let t=this.
editContext=new window.EditContext({text:e.state.doc.sliceString(this.from,this.to),selectionStart:this.toContextPos(Math.max(this.from,Math.min(this.to,e.state.selection.main.anchor))),selectionEnd:this.
toContextPos(e.state.selection.main.head)});this.handlers.textupdate=i=>{let r=e.state.selection.main,{anchor:s,head:o}=r,l=this.toEditorPos(i.updateRangeStart),a=this.toEditorPos(i.updateRangeEnd);e.
inputState.composing>=0&&!this.composing&&(this.composing={contextBase:i.updateRangeStart,editorBase:l,drifted:!1});let h=a-l>i.text.length;l==this.from&&s<this.from?l=s:a==this.to&&s>this.to&&(a=s);let c=lf(
e.state.sliceDoc(l,a),i.text,(h?r.from:r.to)-l,h?"end":null);if(!c){let d=R.single(this.toEditorPos(i.selectionStart),this.toEditorPos(i.selectionEnd));Cl(d,r)||e.dispatch({selection:d,userEvent:"sele\
ct"});return}let f={from:c.from+l,to:c.toA+l,insert:Z.of(i.text.slice(c.from,c.toB).split(`
`))};if((M.mac||M.android)&&f.from==o-1&&/^\. ?$/.test(i.text)&&e.contentDOM.getAttribute("autocorrect")=="off"&&(f={from:l,to:a,insert:Z.of([i.text.replace("."," ")])}),this.pendingContextChange=f,!e.
state.readOnly){let d=this.to-this.from+(f.to-f.from+f.insert.length);ra(e,f,R.single(this.toEditorPos(i.selectionStart,d),this.toEditorPos(i.selectionEnd,d)))}this.pendingContextChange&&(this.revertPending(
e.state),this.setSelection(e.state)),f.from<f.to&&!f.insert.length&&e.inputState.composing>=0&&!/[\\p{Alphabetic}\\p{Number}_]/.test(t.text.slice(Math.max(0,i.updateRangeStart-1),Math.min(t.text.length,
i.updateRangeStart+1)))&&this.handlers.compositionend(i)},this.handlers.characterboundsupdate=i=>{let r=[],s=null;for(let o=this.toEditorPos(i.rangeStart),l=this.toEditorPos(i.rangeEnd);o<l;o++){let a=e.
coordsForChar(o);s=a&&new DOMRect(a.left,a.top,a.right-a.left,a.bottom-a.top)||s||new DOMRect,r.push(s)}t.updateCharacterBounds(i.rangeStart,r)},this.handlers.textformatupdate=i=>{let r=[];for(let s of i.
getTextFormats()){let o=s.underlineStyle,l=s.underlineThickness;if(!/none/i.test(o)&&!/none/i.test(l)){let a=this.toEditorPos(s.rangeStart),h=this.toEditorPos(s.rangeEnd);if(a<h){let c=`text-decoratio\
n: underline ${/^[a-z]/.test(o)?o+" ":o=="Dashed"?"dashed ":o=="Squiggle"?"wavy ":""}${/thin/i.test(l)?1:2}px`;r.push(J.mark({attributes:{style:c}}).range(a,h))}}}e.dispatch({effects:Yu.of(J.set(r))})},
this.handlers.compositionstart=()=>{e.inputState.composing<0&&(e.inputState.composing=0,e.inputState.compositionFirstChange=!0)},this.handlers.compositionend=()=>{if(e.inputState.composing=-1,e.inputState.
compositionFirstChange=null,this.composing){let{drifted:i}=this.composing;this.composing=null,i&&this.reset(e.state)}};for(let i in this.handlers)t.addEventListener(i,this.handlers[i]);this.measureReq=
{read:i=>{let r=ji(i.root);r&&r.rangeCount&&this.editContext.updateSelectionBounds(r.getRangeAt(0).getBoundingClientRect())}}}applyEdits(e){let t=0,i=!1,r=this.pendingContextChange;return e.changes.iterChanges(
(s,o,l,a,h)=>{if(i)return;let c=h.length-(o-s);if(r&&o>=r.to)if(r.from==s&&r.to==o&&r.insert.eq(h)){r=this.pendingContextChange=null,t+=c,this.to+=c;return}else r=null,this.revertPending(e.state);if(s+=
t,o+=t,o<=this.from)this.from+=c,this.to+=c;else if(s<this.to){if(s<this.from||o>this.to||this.to-this.from+h.length>3e4){i=!0;return}this.editContext.updateText(this.toContextPos(s),this.toContextPos(
o),h.toString()),this.to+=c}t+=c}),r&&!i&&this.revertPending(e.state),!i}update(e){let t=this.pendingContextChange,i=e.startState.selection.main;this.composing&&(this.composing.drifted||!e.changes.touchesRange(
i.from,i.to)&&e.transactions.some(r=>!r.isUserEvent("input.type")&&r.changes.touchesRange(this.from,this.to)))?(this.composing.drifted=!0,this.composing.editorBase=e.changes.mapPos(this.composing.editorBase)):
!this.applyEdits(e)||!this.rangeIsValid(e.state)?(this.pendingContextChange=null,this.reset(e.state)):(e.docChanged||e.selectionSet||t)&&this.setSelection(e.state),(e.geometryChanged||e.docChanged||e.
selectionSet)&&e.view.requestMeasure(this.measureReq)}resetRange(e){let{head:t}=e.selection.main;this.from=Math.max(0,t-1e4),this.to=Math.min(e.doc.length,t+1e4)}reset(e){this.resetRange(e),this.editContext.
updateText(0,this.editContext.text.length,e.doc.sliceString(this.from,this.to)),this.setSelection(e)}revertPending(e){let t=this.pendingContextChange;this.pendingContextChange=null,this.editContext.updateText(
this.toContextPos(t.from),this.toContextPos(t.from+t.insert.length),e.doc.sliceString(t.from,t.to))}setSelection(e){let{main:t}=e.selection,i=this.toContextPos(Math.max(this.from,Math.min(this.to,t.anchor))),
r=this.toContextPos(t.head);(this.editContext.selectionStart!=i||this.editContext.selectionEnd!=r)&&this.editContext.updateSelection(i,r)}rangeIsValid(e){let{head:t}=e.selection.main;return!(this.from>
0&&t-this.from<500||this.to<e.doc.length&&this.to-t<500||this.to-this.from>1e4*3)}toEditorPos(e,t=this.to-this.from){e=Math.min(e,t);let i=this.composing;return i&&i.drifted?i.editorBase+(e-i.contextBase):
e+this.from}toContextPos(e){let t=this.composing;return t&&t.drifted?t.contextBase+(e-t.editorBase):e-this.from}destroy(){for(let e in this.handlers)this.editContext.removeEventListener(e,this.handlers[e])}},
$=class n{get state(){return this.viewState.state}get viewport(){return this.viewState.viewport}get visibleRanges(){return this.viewState.visibleRanges}get inView(){return this.viewState.inView}get composing(){
return!!this.inputState&&this.inputState.composing>0}get compositionStarted(){return!!this.inputState&&this.inputState.composing>=0}get root(){return this._root}get win(){return this.dom.ownerDocument.
defaultView||window}constructor(e={}){var t;this.plugins=[],this.pluginMap=new Map,this.editorAttrs={},this.contentAttrs={},this.bidiCache=[],this.destroyed=!1,this.updateState=2,this.measureScheduled=
-1,this.measureRequests=[],this.clearAnnouncement=-1,this.contentDOM=document.createElement("div"),this.scrollDOM=document.createElement("div"),this.scrollDOM.tabIndex=-1,this.scrollDOM.className="cm-\
scroller",this.scrollDOM.appendChild(this.contentDOM),this.announceDOM=document.createElement("div"),this.announceDOM.className="cm-announced",this.announceDOM.setAttribute("aria-live","polite"),this.
dom=document.createElement("div"),this.dom.appendChild(this.announceDOM),this.dom.appendChild(this.scrollDOM),e.parent&&e.parent.appendChild(this.dom);let{dispatch:i}=e;this.dispatchTransactions=e.dispatchTransactions||
i&&(r=>r.forEach(s=>i(s,this)))||(r=>this.update(r)),this.dispatch=this.dispatch.bind(this),this._root=e.root||Ig(e.parent)||document,this.viewState=new ms(this,e.state||ye.create(e)),e.scrollTo&&e.scrollTo.
is(Jr)&&(this.viewState.scrollTarget=e.scrollTo.value.clip(this.viewState.state)),this.plugins=this.state.facet(zn).map(r=>new Bi(r));for(let r of this.plugins)r.update(this);this.observer=new $l(this),
this.inputState=new _l(this),this.inputState.ensureHandlers(this.plugins),this.docView=new us(this),this.mountStyles(),this.updateAttrs(),this.updateState=0,this.requestMeasure(),!((t=document.fonts)===
null||t===void 0)&&t.ready&&document.fonts.ready.then(()=>{this.viewState.mustMeasureContent="refresh",this.requestMeasure()})}dispatch(...e){let t=e.length==1&&e[0]instanceof Te?e:e.length==1&&Array.
isArray(e[0])?e[0]:[this.state.update(...e)];this.dispatchTransactions(t,this)}update(e){if(this.updateState!=0)throw new Error("Calls to EditorView.update are not allowed while an update is in progre\
ss");let t=!1,i=!1,r,s=this.state;for(let d of e){if(d.startState!=s)throw new RangeError("Trying to update state with a transaction that doesn't start from the previous state.");s=d.state}if(this.destroyed){
this.viewState.state=s;return}let o=this.hasFocus,l=0,a=null;e.some(d=>d.annotation(df))?(this.inputState.notifiedFocused=o,l=1):o!=this.inputState.notifiedFocused&&(this.inputState.notifiedFocused=o,
a=pf(s,o),a||(l=1));let h=this.observer.delayedAndroidKey,c=null;if(h?(this.observer.clearDelayedAndroidKey(),c=this.observer.readChange()):this.observer.delayedFlush>-1?(this.observer.clearDelayedFlush(),
c=this.observer.readChange()):this.observer.clear(),(c&&!this.state.doc.eq(s.doc)||!this.state.selection.eq(s.selection))&&(c=null),s.facet(ye.phrases)!=this.state.facet(ye.phrases))return this.setState(
s);r=hs.create(this,s,e),r.flags|=l;let f=this.viewState.scrollTarget;try{this.updateState=2;for(let d of e){if(f&&(f=f.map(d.changes)),d.scrollIntoView){let{main:p}=d.state.selection,{x:m,y:g}=this.state.
facet(n.cursorScrollMargin);f=new Ii(p.empty?p:R.cursor(p.head,p.head>p.anchor?-1:1),"nearest","nearest",g,m)}for(let p of d.effects)p.is(Jr)&&(f=p.value.clip(this.state))}this.viewState.update(r,f),this.
bidiCache=gs.update(this.bidiCache,r.changes),r.empty||(this.updatePlugins(r),this.inputState.update(r)),t=this.docView.update(r),this.state.facet(Mi)!=this.styleModules&&this.mountStyles(),i=this.updateAttrs(),
this.showAnnouncements(e),this.docView.updateSelection(t,e.some(d=>d.isUserEvent("select.pointer")))}finally{this.updateState=0}if(r.startState.facet(ns)!=r.state.facet(ns)&&this.viewState.setMustMeasure(),
(t||i||f||this.viewState.mustEnforceCursorAssoc||this.viewState.mustMeasureContent)&&this.requestMeasure(),t&&this.docViewUpdate(),!r.empty)for(let d of this.state.facet(pl))try{d(r)}catch(p){Ye(this.
state,p,"update listener")}(a||c)&&Promise.resolve().then(()=>{a&&this.state==a.startState&&this.dispatch(a),c&&!of(this,c)&&h.force&&Jn(this.contentDOM,h.key,h.keyCode)})}setState(e){var t;if(this.updateState!=
0)throw new Error("Calls to EditorView.setState are not allowed while an update is in progress");if(this.destroyed){this.viewState.state=e;return}this.updateState=2;let i=this.hasFocus;try{for(let r of this.
plugins)r.destroy(this);this.measureRequests=[],this.viewState=new ms(this,e),this.plugins=e.facet(zn).map(r=>new Bi(r)),this.pluginMap.clear();for(let r of this.plugins)r.update(this);this.docView.destroy(),
this.docView=new us(this),this.inputState.ensureHandlers(this.plugins),(t=this.inputState.mouseSelection)===null||t===void 0||t.destroy(),this.inputState.draggedContent=null,this.mountStyles(),this.updateAttrs(),
this.bidiCache=[]}finally{this.updateState=0}i&&this.focus(),this.requestMeasure()}updatePlugins(e){let t=e.startState.facet(zn),i=e.state.facet(zn);if(t!=i){let r=[];for(let s of i){let o=t.indexOf(s);
if(o<0)r.push(new Bi(s));else{let l=this.plugins[o];l.mustUpdate=e,r.push(l)}}for(let s of this.plugins)s.mustUpdate!=e&&s.destroy(this);this.plugins=r,this.pluginMap.clear()}else for(let r of this.plugins)
r.mustUpdate=e;for(let r=0;r<this.plugins.length;r++)this.plugins[r].update(this);t!=i&&this.inputState.ensureHandlers(this.plugins)}docViewUpdate(){for(let e of this.plugins){let t=e.value;if(t&&t.docViewUpdate)
try{t.docViewUpdate(this)}catch(i){Ye(this.state,i,"doc view update listener")}}}measure(e=!0){if(this.destroyed)return;if(this.measureScheduled>-1&&this.win.cancelAnimationFrame(this.measureScheduled),
this.observer.delayedAndroidKey){this.measureScheduled=-1,this.requestMeasure();return}this.measureScheduled=0,e&&this.observer.forceFlush();let t=null,i=this.viewState.scrollParent,r=this.viewState.getScrollOffset(),
{scrollAnchorPos:s,scrollAnchorHeight:o,scaleY:l}=this.viewState;Math.abs(r-this.viewState.scrollOffset)>1&&(o=-1),this.viewState.scrollAnchorHeight=-1;try{for(let a=0;;a++){if(o<0){if(Du(i||this.win))
s=-1,o=this.viewState.heightMap.height/this.viewState.scaleY;else{let m=this.viewState.scrollAnchorAt(r);s=m.from,o=m.top}l=this.viewState.scaleY}this.updateState=1;let h=this.viewState.measure();if(!h&&
!this.measureRequests.length&&this.viewState.scrollTarget==null)break;if(a>5){console.warn(this.measureRequests.length?"Measure loop restarted more than 5 times":"Viewport failed to stabilize");break}
let c=[];h&4||([this.measureRequests,c]=[c,this.measureRequests]);let f=c.map(m=>{try{return m.read(this)}catch(g){return Ye(this.state,g),gu}}),d=hs.create(this,this.state,[]),p=!1;d.flags|=h,t?t.flags|=
h:t=d,this.updateState=2,d.empty||(this.updatePlugins(d),this.inputState.update(d),this.updateAttrs(),p=this.docView.update(d),p&&this.docViewUpdate());for(let m=0;m<c.length;m++)if(f[m]!=gu)try{let g=c[m];
g.write&&g.write(f[m],this)}catch(g){Ye(this.state,g)}if(p&&this.docView.updateSelection(!0),!d.viewportChanged&&this.measureRequests.length==0){if(this.viewState.editorHeight)if(this.viewState.scrollTarget){
this.docView.scrollIntoView(this.viewState.scrollTarget),this.viewState.scrollTarget=null,o=-1;continue}else{let g=(s<0?this.viewState.heightMap.height:this.viewState.lineBlockAt(s).top)/this.viewState.
scaleY-o/l;if((g>1||g<-1)&&(i==this.scrollDOM||this.hasFocus||Math.max(this.inputState.lastWheelEvent,this.inputState.lastTouchTime)>Date.now()-100)){r=r+g,M.ios&&this.inputState.lastIOSMomentumScroll>
Date.now()-100?this.inputState.offsetContentBy(g,i):i?s<0?i.scrollTop=i.scrollHeight:i.scrollTop+=g:this.win.scrollBy(0,g),o=-1;continue}}break}}}finally{this.updateState=0,this.measureScheduled=-1}if(t&&
!t.empty)for(let a of this.state.facet(pl))a(t)}get themeClasses(){return Hl+" "+(this.state.facet(Vl)?wf:vf)+" "+this.state.facet(ns)}updateAttrs(){let e=vu(this,Xu,{class:"cm-editor"+(this.hasFocus?
" cm-focused ":" ")+this.themeClasses}),t={spellcheck:"false",autocorrect:"off",autocapitalize:"off",writingsuggestions:"false",translate:"no",contenteditable:this.state.facet(Vt)?"true":"false",class:"\
cm-content",style:`${M.tabSize}: ${this.state.tabSize}`,role:"textbox","aria-multiline":"true"};this.state.readOnly&&(t["aria-readonly"]="true"),vu(this,ta,t);let i=this.observer.ignore(()=>{let r=Yc(
this.contentDOM,this.contentAttrs,t),s=Yc(this.dom,this.editorAttrs,e);return r||s});return this.editorAttrs=e,this.contentAttrs=t,i}showAnnouncements(e){let t=!0;for(let i of e)for(let r of i.effects)
if(r.is(n.announce)){t&&(this.announceDOM.textContent="",this.win.clearTimeout(this.clearAnnouncement),this.clearAnnouncement=this.win.setTimeout(()=>{this.announceDOM.textContent="\xA0"},200),t=!1);let s=this.
announceDOM.appendChild(document.createElement("div"));s.textContent=r.value}}mountStyles(){this.styleModules=this.state.facet(Mi);let e=this.state.facet(n.cspNonce);et.mount(this.root,this.styleModules.
concat(jv).reverse(),e?{nonce:e}:void 0)}readMeasured(){if(this.updateState==2)throw new Error("Reading the editor layout isn't allowed during an update");this.updateState==0&&this.measureScheduled>-1&&
this.measure(!1)}requestMeasure(e){if(this.measureScheduled<0&&(this.measureScheduled=this.win.requestAnimationFrame(()=>this.measure())),e){if(this.measureRequests.indexOf(e)>-1)return;if(e.key!=null){
for(let t=0;t<this.measureRequests.length;t++)if(this.measureRequests[t].key===e.key){this.measureRequests[t]=e;return}}this.measureRequests.push(e)}}plugin(e){let t=this.pluginMap.get(e);return(t===void 0||
t&&t.plugin!=e)&&this.pluginMap.set(e,t=this.plugins.find(i=>i.plugin==e)||null),t&&t.update(this).value}get documentTop(){return this.contentDOM.getBoundingClientRect().top+this.viewState.paddingTop}get documentPadding(){
return{top:this.viewState.paddingTop,bottom:this.viewState.paddingBottom}}get scaleX(){return this.viewState.scaleX}get scaleY(){return this.viewState.scaleY}elementAtHeight(e){return this.readMeasured(),
this.viewState.elementAtHeight(e)}lineBlockAtHeight(e){return this.readMeasured(),this.viewState.lineBlockAtHeight(e)}get viewportLineBlocks(){return this.viewState.viewportLines}lineBlockAt(e){return this.
viewState.lineBlockAt(e)}get contentHeight(){return this.viewState.contentHeight}moveByChar(e,t,i){return el(this,e,tu(this,e,t,i))}moveByGroup(e,t){return el(this,e,tu(this,e,t,i=>dv(this,e.head,i)))}visualLineSide(e,t){
return t?R.cursor(e.to,1):R.cursor(e.from,-1)}moveToLineBoundary(e,t,i=!0){return fv(this,e,t,i)}moveVertically(e,t,i){return el(this,e,pv(this,e,t,i))}domAtPos(e,t=1){return this.docView.domAtPos(e,t)}posAtDOM(e,t=0){
return this.docView.posFromDOM(e,t)}posAtCoords(e,t=!0){this.readMeasured();let i=Sl(this,e,t);return i&&i.pos}posAndSideAtCoords(e,t=!0){return this.readMeasured(),Sl(this,e,t)}coordsAtPos(e,t=1){this.
readMeasured();let i=this.state.doc.lineAt(e),r=this.bidiSpans(i),s=r[it.find(r,e-i.from,-1,t)];return i.length&&(e==i.from&&t<0||e==i.to&&t>0)&&s.dir!=this.textDirectionAt(i.from)&&(e==i.to?(e=i.from+
s.from,t=1):(e=i.from+s.to,t=-1)),this.docView.coordsAt(e,t,s.dir==pe.RTL)}coordsForChar(e){return this.readMeasured(),this.docView.coordsForChar(e)}get defaultCharacterWidth(){return this.viewState.heightOracle.
charWidth}get defaultLineHeight(){return this.viewState.heightOracle.lineHeight}get textDirection(){return this.viewState.defaultTextDirection}textDirectionAt(e){return!this.state.facet(Gu)||e<this.viewport.
from||e>this.viewport.to?this.textDirection:(this.readMeasured(),this.docView.textDirectionAt(e))}get lineWrapping(){return this.viewState.heightOracle.lineWrapping}bidiSpans(e){if(e.length>Uv)return Vu(
e.length);let t=this.textDirectionAt(e.from),i;for(let s of this.bidiCache)if(s.from==e.from&&s.dir==t&&(s.fresh||Fu(s.isolates,i=Qc(this,e))))return s.order;i||(i=Qc(this,e));let r=qg(e.text,t,i);return this.
bidiCache.push(new gs(e.from,e.to,t,i,!0,r)),r}get hasFocus(){var e;return(this.dom.ownerDocument.hasFocus()||M.safari&&((e=this.inputState)===null||e===void 0?void 0:e.lastContextMenu)>Date.now()-3e4)&&
this.root.activeElement==this.contentDOM}focus(){this.observer.ignore(()=>{Nu(this.contentDOM),this.docView.updateSelection()})}setRoot(e){this._root!=e&&(this._root=e,this.observer.setWindow((e.nodeType==
9?e:e.ownerDocument).defaultView||window),this.mountStyles())}destroy(){this.root.activeElement==this.contentDOM&&this.contentDOM.blur();for(let e of this.plugins)e.destroy(this);this.plugins=[],this.
inputState.destroy(),this.docView.destroy(),this.dom.remove(),this.observer.destroy(),this.win.clearTimeout(this.clearAnnouncement),this.measureScheduled>-1&&this.win.cancelAnimationFrame(this.measureScheduled),
this.destroyed=!0}static scrollIntoView(e,t={}){var i,r,s,o;return Jr.of(new Ii(typeof e=="number"?R.cursor(e):e,(i=t.y)!==null&&i!==void 0?i:"nearest",(r=t.x)!==null&&r!==void 0?r:"nearest",(s=t.yMargin)!==
null&&s!==void 0?s:5,(o=t.xMargin)!==null&&o!==void 0?o:5))}scrollSnapshot(){let{scrollTop:e,scrollLeft:t}=this.scrollDOM,i=this.viewState.scrollAnchorAt(e);return Jr.of(new Ii(R.cursor(i.from),"start",
"start",i.top-e,t,!0))}setTabFocusMode(e){e==null?this.inputState.tabFocusMode=this.inputState.tabFocusMode<0?0:-1:typeof e=="boolean"?this.inputState.tabFocusMode=e?0:-1:this.inputState.tabFocusMode!=
0&&(this.inputState.tabFocusMode=Date.now()+e)}static domEventHandlers(e){return ze.define(()=>({}),{eventHandlers:e})}static domEventObservers(e){return ze.define(()=>({}),{eventObservers:e})}static theme(e,t){
let i=et.newName(),r=[ns.of(i),Mi.of(Wl(`.${i}`,e))];return t&&t.dark&&r.push(Vl.of(!0)),r}static baseTheme(e){return $n.lowest(Mi.of(Wl("."+Hl,e,yf)))}static findFromDOM(e){var t;let i=e.querySelector(
".cm-content"),r=i&&be.get(i)||be.get(e);return((t=r?.root)===null||t===void 0?void 0:t.view)||null}};$.styleModule=Mi;$.inputHandler=zu;$.clipboardInputFilter=Zl;$.clipboardOutputFilter=ea;$.scrollHandler=
Ku;$.focusChangeEffect=Uu;$.perLineTextDirection=Gu;$.exceptionSink=qu;$.updateListener=pl;$.editable=Vt;$.mouseSelectionStyle=ju;$.dragMovesSelection=$u;$.clickAddsSelectionRange=Wu;$.decorations=As;
$.blockWrappers=Ju;$.outerDecorations=na;$.atomicRanges=Ui;$.bidiIsolatedRanges=Qu;$.cursorScrollMargin=L.define({combine:n=>{let e=5,t=5;for(let i of n)typeof i=="number"?e=t=i:{x:e,y:t}=i;return{x:e,
y:t}}});$.coveredMargins=tf;$.scrollMargins=ef;$.darkTheme=Vl;$.cspNonce=L.define({combine:n=>n.length?n[0]:""});$.contentAttributes=ta;$.editorAttributes=Xu;$.lineWrapping=$.contentAttributes.of({class:"\
cm-lineWrapping"});$.announce=se.define();var Uv=4096,gu={},gs=class n{constructor(e,t,i,r,s,o){this.from=e,this.to=t,this.dir=i,this.isolates=r,this.fresh=s,this.order=o}static update(e,t){if(t.empty&&
!e.some(s=>s.fresh))return e;let i=[],r=e.length?e[e.length-1].dir:pe.LTR;for(let s=Math.max(0,e.length-10);s<e.length;s++){let o=e[s];o.dir==r&&!t.touchesRange(o.from,o.to)&&i.push(new n(t.mapPos(o.from,
1),t.mapPos(o.to,-1),o.dir,o.isolates,!1,o.order))}return i}};function vu(n,e,t){for(let i=n.state.facet(e),r=i.length-1;r>=0;r--){let s=i[r],o=typeof s=="function"?s(n):s;o&&Es(o,t)}return t}var Gv=M.
mac?"mac":M.windows?"win":M.linux?"linux":"key";function Kv(n,e){let t=n.split(/-(?!$)/),i=t[t.length-1];i=="Space"&&(i=" ");let r,s,o,l;for(let a=0;a<t.length-1;++a){let h=t[a];if(/^(cmd|meta|m)$/i.test(
h))l=!0;else if(/^a(lt)?$/i.test(h))r=!0;else if(/^(c|ctrl|control)$/i.test(h))s=!0;else if(/^s(hift)?$/i.test(h))o=!0;else if(/^mod$/i.test(h))e=="mac"?l=!0:s=!0;else throw new Error("Unrecognized mo\
difier name: "+h)}return r&&(i="Alt-"+i),s&&(i="Ctrl-"+i),l&&(i="Meta-"+i),o&&(i="Shift-"+i),i}function is(n,e,t){return e.altKey&&(n="Alt-"+n),e.ctrlKey&&(n="Ctrl-"+n),e.metaKey&&(n="Meta-"+n),t!==!1&&
e.shiftKey&&(n="Shift-"+n),n}var Yv=$n.default($.domEventHandlers({keydown(n,e){return Zv(Xv(e.state),n,e,"editor")}})),sa=L.define({enables:Yv}),wu=new WeakMap;function Xv(n){let e=n.facet(sa),t=wu.get(
e);return t||wu.set(e,t=Qv(e.reduce((i,r)=>i.concat(r),[]))),t}var Zt=null,Jv=4e3;function Qv(n,e=Gv){let t=Object.create(null),i=Object.create(null),r=(o,l)=>{let a=i[o];if(a==null)i[o]=l;else if(a!=l)throw new Error("Key binding "+o+" is used both as a regular \
binding and as a multi-stroke prefix")},s=(o,l,a,h,c)=>{var f,d;let p=t[o]||(t[o]=Object.create(null)),m=l.split(/ (?!$)/).map(w=>Kv(w,e));for(let w=1;w<m.length;w++){let b=m.slice(0,w).join(" ");r(b,
!0),p[b]||(p[b]={preventDefault:!0,stopPropagation:!1,run:[y=>{let x=Zt={view:y,prefix:b,scope:o};return setTimeout(()=>{Zt==x&&(Zt=null)},Jv),!0}]})}let g=m.join(" ");r(g,!1);let v=p[g]||(p[g]={preventDefault:!1,
stopPropagation:!1,run:((d=(f=p._any)===null||f===void 0?void 0:f.run)===null||d===void 0?void 0:d.slice())||[]});a&&v.run.push(a),h&&(v.preventDefault=!0),c&&(v.stopPropagation=!0)};for(let o of n){let l=o.
scope?o.scope.split(" "):["editor"];if(o.any)for(let h of l){let c=t[h]||(t[h]=Object.create(null));c._any||(c._any={preventDefault:!1,stopPropagation:!1,run:[]});let{any:f}=o;for(let d in c)c[d].run.
push(p=>f(p,ql))}let a=o[e]||o.key;if(a)for(let h of l)s(h,a,o.run,o.preventDefault,o.stopPropagation),o.shift&&s(h,"Shift-"+a,o.shift,o.preventDefault,o.stopPropagation)}return t}var ql=null;function Zv(n,e,t,i){
ql=e;let r=qc(e),s=Cc(r,0),o=_c(s)==r.length&&r!=" ",l="",a=!1,h=!1,c=!1;Zt&&Zt.view==t&&Zt.scope==i&&(l=Zt.prefix+" ",hf.indexOf(e.keyCode)<0&&(h=!0,Zt=null));let f=new Set,d=v=>{if(v){for(let w of v.
run)if(!f.has(w)&&(f.add(w),w(t)))return v.stopPropagation&&(c=!0),!0;v.preventDefault&&(v.stopPropagation&&(c=!0),h=!0)}return!1},p=n[i],m,g;return p&&(d(p[l+is(r,e,!o)])?a=!0:o&&(e.altKey||e.metaKey||
e.ctrlKey)&&!(M.windows&&e.ctrlKey&&e.altKey)&&!(M.mac&&e.altKey&&!(e.ctrlKey||e.metaKey))&&(m=Ft[e.keyCode])&&m!=r?(d(p[l+is(m,e,!0)])||e.shiftKey&&(g=jn[e.keyCode])!=r&&g!=m&&d(p[l+is(g,e,!1)]))&&(a=
!0):o&&e.shiftKey&&d(p[l+is(r,e,!0)])&&(a=!0),!a&&d(p._any)&&(a=!0)),h&&(a=!0),a&&c&&e.stopPropagation(),ql=null,a}var yu=!M.ios;var e0=M.gecko&&M.gecko_version==153?"#ffffff01":"transparent",GE=$n.highest($.theme({".cm-line":{...yu?{"& ::selection, &::selection":{backgroundColor:`${e0} !important`}}:{},caretColor:"transparent \
!important"},".cm-content":{caretColor:"transparent !important","& :focus":{caretColor:"initial !important",...yu?{"&::selection, & ::selection":{backgroundColor:"Highlight !important"}}:{}}}}));var KE=/x/.unicode!=null?"gu":"g";var zl=class extends Ot{constructor(e){super(),this.content=e}toDOM(e){let t=document.createElement("span");return t.className="cm-placeholder",t.style.pointerEvents="none",t.appendChild(typeof this.content==
"string"?document.createTextNode(this.content):typeof this.content=="function"?this.content(e):this.content.cloneNode(!0)),t.setAttribute("aria-hidden","true"),t}coordsAt(e){let t=e.firstChild?Pi(e.firstChild):
[];if(!t.length)return null;let i=window.getComputedStyle(e.parentNode),r=qi(t[0],i.direction!="rtl"),s=parseInt(i.lineHeight);return r.bottom-r.top>s*1.5?{left:r.left,right:r.right,top:r.top,bottom:r.
top+s}:r}ignoreEvent(){return!1}};function bf(n){let e=ze.fromClass(class{constructor(t){this.view=t,this.placeholder=n?J.set([J.widget({widget:new zl(n),side:1}).range(0)]):J.none}get decorations(){return this.
view.state.doc.length?J.none:this.placeholder}},{decorations:t=>t.decorations});return typeof n=="string"?[e,$.contentAttributes.of({"aria-placeholder":n})]:e}var Ri="-10000px",vs=class{constructor(e,t,i,r){this.facet=t,this.createTooltipView=i,this.removeTooltipView=r,this.input=e.state.facet(t),this.tooltips=this.input.filter(o=>o);let s=null;this.tooltipViews=
this.tooltips.map(o=>s=i(o,s))}update(e,t){var i;let r=e.state.facet(this.facet),s=r.filter(a=>a);if(r===this.input){for(let a of this.tooltipViews)a.update&&a.update(e);return!1}let o=[],l=t?[]:null;
for(let a=0;a<s.length;a++){let h=s[a],c=-1;if(h){for(let f=0;f<this.tooltips.length;f++){let d=this.tooltips[f];d&&d.create==h.create&&(c=f)}if(c<0)o[a]=this.createTooltipView(h,a?o[a-1]:null),l&&(l[a]=
!!h.above);else{let f=o[a]=this.tooltipViews[c];l&&(l[a]=t[c]),f.update&&f.update(e)}}}for(let a of this.tooltipViews)o.indexOf(a)<0&&(this.removeTooltipView(a),(i=a.destroy)===null||i===void 0||i.call(
a));return t&&(l.forEach((a,h)=>t[h]=a),t.length=l.length),this.input=r,this.tooltips=s,this.tooltipViews=o,!0}};function xf(n){let e=n.dom.ownerDocument.documentElement,t=e.clientWidth,i=getComputedStyle(e);if(!/stable/.test(i.scrollbarGutter||""))return{left:0,right:t};let r=e.getBoundingClientRect(),s=n.win.scrollX;
return{left:Math.max(0,r.left+s-parseFloat(i.marginLeft)),right:Math.min(t,r.right+s+parseFloat(i.marginRight))}}function t0(n){let{left:e,right:t}=xf(n);return{top:0,left:e,right:t,bottom:n.dom.ownerDocument.
documentElement.clientHeight}}var nl=L.define({combine:n=>{var e,t,i;return{position:M.ios?"absolute":((e=n.find(r=>r.position))===null||e===void 0?void 0:e.position)||"fixed",parent:((t=n.find(r=>r.parent))===
null||t===void 0?void 0:t.parent)||null,tooltipSpace:((i=n.find(r=>r.tooltipSpace))===null||i===void 0?void 0:i.tooltipSpace)||t0}}}),bu=new WeakMap,kf=ze.fromClass(class{constructor(n){this.view=n,this.
above=[],this.inView=!0,this.madeAbsolute=!1,this.lastTransaction=0,this.measureTimeout=-1;let e=n.state.facet(nl);this.position=e.position,this.parent=e.parent,this.classes=n.themeClasses,this.createContainer(),
this.measureReq={read:this.readMeasure.bind(this),write:this.writeMeasure.bind(this),key:this},this.resizeObserver=typeof ResizeObserver=="function"?new ResizeObserver(()=>this.measureSoon()):null,this.
manager=new vs(n,oa,(t,i)=>this.createTooltip(t,i),t=>{this.resizeObserver&&this.resizeObserver.unobserve(t.dom),t.dom.remove()}),this.above=this.manager.tooltips.map(t=>!!t.above),this.intersectionObserver=
typeof IntersectionObserver=="function"?new IntersectionObserver(t=>{Date.now()>this.lastTransaction-50&&t.length>0&&t[t.length-1].intersectionRatio<1&&this.measureSoon()},{threshold:[1]}):null,this.observeIntersection(),
n.win.addEventListener("resize",this.measureSoon=this.measureSoon.bind(this)),this.maybeMeasure()}createContainer(){this.parent?(this.container=document.createElement("div"),this.container.style.position=
"relative",this.container.className=this.view.themeClasses,this.parent.appendChild(this.container)):this.container=this.view.dom}observeIntersection(){if(this.intersectionObserver){this.intersectionObserver.
disconnect();for(let n of this.manager.tooltipViews)this.intersectionObserver.observe(n.dom)}}measureSoon(){this.measureTimeout<0&&(this.measureTimeout=setTimeout(()=>{this.measureTimeout=-1,this.maybeMeasure()},
50))}update(n){n.transactions.length&&(this.lastTransaction=Date.now());let e=this.manager.update(n,this.above);e&&this.observeIntersection();let t=e||n.geometryChanged,i=n.state.facet(nl);if(i.position!=
this.position&&!this.madeAbsolute){this.position=i.position;for(let r of this.manager.tooltipViews)r.dom.style.position=this.position;t=!0}if(i.parent!=this.parent){this.parent&&this.container.remove(),
this.parent=i.parent,this.createContainer();for(let r of this.manager.tooltipViews)this.container.appendChild(r.dom);t=!0}else this.parent&&this.view.themeClasses!=this.classes&&(this.classes=this.container.
className=this.view.themeClasses);t&&this.maybeMeasure()}createTooltip(n,e){let t=n.create(this.view),i=e?e.dom:null;if(t.dom.classList.add("cm-tooltip"),n.arrow&&!t.dom.querySelector(".cm-tooltip > .\
cm-tooltip-arrow")){let r=document.createElement("div");r.className="cm-tooltip-arrow",t.dom.appendChild(r)}return t.dom.style.position=this.position,t.dom.style.top=Ri,t.dom.style.left="0px",this.container.
insertBefore(t.dom,i),t.mount&&t.mount(this.view),this.resizeObserver&&this.resizeObserver.observe(t.dom),t}destroy(){var n,e,t;this.view.win.removeEventListener("resize",this.measureSoon);for(let i of this.
manager.tooltipViews)i.dom.remove(),(n=i.destroy)===null||n===void 0||n.call(i);this.parent&&this.container.remove(),(e=this.resizeObserver)===null||e===void 0||e.disconnect(),(t=this.intersectionObserver)===
null||t===void 0||t.disconnect(),clearTimeout(this.measureTimeout)}readMeasure(){let n=1,e=1,t=!1,i=0;if(this.position=="fixed"&&this.manager.tooltipViews.length){let{dom:r}=this.manager.tooltipViews[0];
if(M.safari){if(r.style.top==Ri&&r.style.left=="0px"){let s=r.getBoundingClientRect();t=Math.abs(s.top+1e4)>1||Math.abs(s.left)>1}}else t=!!r.offsetParent&&r.offsetParent!=this.container.ownerDocument.
body}if(t||this.position=="absolute")if(this.parent){let r=this.parent.getBoundingClientRect();r.width&&r.height&&(n=r.width/this.parent.offsetWidth,e=r.height/this.parent.offsetHeight)}else({scaleX:n,
scaleY:e}=this.view.viewState);else i=xf(this.view).left;return{visible:Jl(this.view.scrollDOM.getBoundingClientRect(),ia(this.view)),parent:this.parent?this.container.getBoundingClientRect():this.view.
dom.getBoundingClientRect(),pos:this.manager.tooltips.map((r,s)=>{let o=this.manager.tooltipViews[s];return o.getCoords?o.getCoords(r.pos):this.view.coordsAtPos(r.pos)}),size:this.manager.tooltipViews.
map(({dom:r})=>r.getBoundingClientRect()),space:this.view.state.facet(nl).tooltipSpace(this.view),scaleX:n,scaleY:e,makeAbsolute:t,fixedLeft:i}}writeMeasure(n){var e;if(n.makeAbsolute){this.madeAbsolute=
!0,this.position="absolute";for(let l of this.manager.tooltipViews)l.dom.style.position="absolute"}let{visible:t,space:i,scaleX:r,scaleY:s}=n,o=[];for(let l=0;l<this.manager.tooltips.length;l++){let a=this.
manager.tooltips[l],h=this.manager.tooltipViews[l],{dom:c}=h,f=n.pos[l],d=n.size[l];if(!f||a.clip!==!1&&(f.bottom<=Math.max(t.top,i.top)||f.top>=Math.min(t.bottom,i.bottom)||f.right<Math.max(t.left,i.
left)-.1||f.left>Math.min(t.right,i.right)+.1)){c.style.top=Ri;continue}let p=a.arrow?h.dom.querySelector(".cm-tooltip-arrow"):null,m=p?7:0,g=d.right-d.left,v=(e=bu.get(h))!==null&&e!==void 0?e:d.bottom-
d.top,w=h.offset||i0,b=this.view.textDirection==pe.LTR,y=d.width>i.right-i.left?b?i.left:i.right-d.width:b?Math.max(i.left,Math.min(f.left-(p?14:0)+w.x,i.right-g)):Math.min(Math.max(i.left,f.left-g+(p?
14:0)-w.x),i.right-g),x=this.above[l];!a.strictSide&&(x?f.top-v-m-w.y<i.top:f.bottom+v+m+w.y>i.bottom)&&x==i.bottom-f.bottom>f.top-i.top&&(x=this.above[l]=!x);let k=(x?f.top-i.top:i.bottom-f.bottom)-m;
if(k<v&&h.resize!==!1){if(k<this.view.defaultLineHeight){c.style.top=Ri;continue}bu.set(h,v),c.style.height=(v=k)/s+"px"}else c.style.height&&(c.style.height="");let A=x?f.top-v-m-w.y:f.bottom+m+w.y,S=y+
g;if(h.overlap!==!0)for(let T of o)T.left<S&&T.right>y&&T.top<A+v&&T.bottom>A&&(A=x?T.top-v-2-m:T.bottom+m+2);if(this.position=="absolute"?(c.style.top=(A-n.parent.top)/s+"px",xu(c,(y-n.parent.left)/r)):
(c.style.top=A/s+"px",xu(c,(y-n.fixedLeft)/r)),p){let T=f.left+(b?w.x:-w.x)-(y+14-7);p.style.left=T/r+"px"}h.overlap!==!0&&o.push({left:y,top:A,right:S,bottom:A+v}),c.classList.toggle("cm-tooltip-abov\
e",x),c.classList.toggle("cm-tooltip-below",!x),h.positioned&&h.positioned(n.space)}}maybeMeasure(){if(this.manager.tooltips.length&&(this.view.inView&&this.view.requestMeasure(this.measureReq),this.inView!=
this.view.inView&&(this.inView=this.view.inView,!this.inView)))for(let n of this.manager.tooltipViews)n.dom.style.top=Ri}},{eventObservers:{scroll(){this.maybeMeasure()}}});function xu(n,e){let t=parseInt(
n.style.left,10);(isNaN(t)||Math.abs(e-t)>1)&&(n.style.left=e+"px")}var n0=$.baseTheme({".cm-tooltip":{zIndex:500,boxSizing:"border-box"},"&light .cm-tooltip":{border:"1px solid #bbb",backgroundColor:"\
#f5f5f5"},"&light .cm-tooltip-section:not(:first-child)":{borderTop:"1px solid #bbb"},"&dark .cm-tooltip":{backgroundColor:"#333338",color:"white"},".cm-tooltip-arrow":{height:"7px",width:"14px",position:"\
absolute",zIndex:-1,overflow:"hidden","&:before, &:after":{content:"''",position:"absolute",width:0,height:0,borderLeft:"7px solid transparent",borderRight:"7px solid transparent"},".cm-tooltip-above \
&":{bottom:"-7px","&:before":{borderTop:"7px solid #bbb"},"&:after":{borderTop:"7px solid #f5f5f5",bottom:"1px"}},".cm-tooltip-below &":{top:"-7px","&:before":{borderBottom:"7px solid #bbb"},"&:after":{
borderBottom:"7px solid #f5f5f5",top:"1px"}}},"&dark .cm-tooltip .cm-tooltip-arrow":{"&:before":{borderTopColor:"#333338",borderBottomColor:"#333338"},"&:after":{borderTopColor:"transparent",borderBottomColor:"\
transparent"}}}),i0={x:0,y:0},oa=L.define({enables:[kf,n0]}),ws=L.define({combine:n=>n.reduce((e,t)=>e.concat(t),[])}),ys=class n{static create(e){return new n(e)}constructor(e){this.view=e,this.mounted=
!1,this.dom=document.createElement("div"),this.dom.classList.add("cm-tooltip-hover"),this.manager=new vs(e,ws,(t,i)=>this.createHostedView(t,i),t=>t.dom.remove())}createHostedView(e,t){let i=e.create(
this.view);return i.dom.classList.add("cm-tooltip-section"),this.dom.insertBefore(i.dom,t?t.dom.nextSibling:this.dom.firstChild),this.mounted&&i.mount&&i.mount(this.view),i}mount(e){for(let t of this.
manager.tooltipViews)t.mount&&t.mount(e);this.mounted=!0}positioned(e){for(let t of this.manager.tooltipViews)t.positioned&&t.positioned(e)}update(e){this.manager.update(e)}destroy(){var e;for(let t of this.
manager.tooltipViews)(e=t.destroy)===null||e===void 0||e.call(t)}passProp(e){let t;for(let i of this.manager.tooltipViews){let r=i[e];if(r!==void 0){if(t===void 0)t=r;else if(t!==r)return}}return t}get offset(){
return this.passProp("offset")}get getCoords(){return this.passProp("getCoords")}get overlap(){return this.passProp("overlap")}get resize(){return this.passProp("resize")}},r0=oa.compute([ws],n=>{let e=n.
facet(ws);return e.length===0?null:{pos:Math.min(...e.map(t=>t.pos)),end:Math.max(...e.map(t=>{var i;return(i=t.end)!==null&&i!==void 0?i:t.pos})),create:ys.create,above:e[0].above,arrow:e.some(t=>t.arrow)}}),
s0=L.define(),Ul=class{constructor(e,t,i,r,s,o){this.view=e,this.source=t,this.field=i,this.locked=r,this.setHover=s,this.hoverTime=o,this.hoverTimeout=-1,this.restartTimeout=-1,this.pending=null,this.
lastMove={x:0,y:0,target:e.dom,time:0},this.checkHover=this.checkHover.bind(this),e.dom.addEventListener("mouseleave",this.mouseleave=this.mouseleave.bind(this)),e.dom.addEventListener("mousemove",this.
mousemove=this.mousemove.bind(this))}update(e){this.pending&&(this.pending=null,clearTimeout(this.restartTimeout),this.restartTimeout=setTimeout(()=>this.startHover(),20))}get active(){return this.view.
state.field(this.field)}checkHover(){if(this.hoverTimeout=-1,this.active.length)return;let e=Date.now()-this.lastMove.time;e<this.hoverTime?this.hoverTimeout=setTimeout(this.checkHover,this.hoverTime-
e):this.startHover()}startHover(){clearTimeout(this.restartTimeout);let{view:e,lastMove:t}=this,i=e.docView.tile.nearest(t.target);if(!i)return;let r,s=1;if(i.isWidget())r=i.posAtStart;else{if(r=e.posAtCoords(
t),r==null)return;let o=e.coordsAtPos(r);if(!o||t.y<o.top||t.y>o.bottom)return;let l=e.bidiSpans(e.state.doc.lineAt(r)).find(f=>f.from<=r&&f.to>=r),a=l&&l.dir==pe.RTL?-1:1;s=t.x<o.left?-a:a;let h=s<0?
r?e.coordsForChar(r-1):null:r<e.state.doc.length?e.coordsForChar(r):null,c=Math.max(h?h.right-h.left:0,e.defaultCharacterWidth);if(t.x<o.left-c||t.x>o.right+c)return}this.activateHover(e,r,s)}activateHover(e,t,i,r){
let s=this.source(e,t,i),o=l=>{if(l&&!(Array.isArray(l)&&!l.length)){let a=Array.isArray(l)?l:[l];r&&this.locked.set(a,r),e.dispatch({effects:this.setHover.of(a)})}};if(s&&"then"in s){let l=this.pending=
{pos:t};s.then(a=>{this.pending==l&&(this.pending=null,o(a))},a=>Ye(e.state,a,"hover tooltip"))}else o(s)}get tooltip(){let e=this.view.plugin(kf),t=e?e.manager.tooltips.findIndex(i=>i.create==ys.create):
-1;return t>-1?e.manager.tooltipViews[t]:null}mousemove(e){var t,i;this.lastMove={x:e.clientX,y:e.clientY,target:e.target,time:Date.now()},this.hoverTimeout<0&&(this.hoverTimeout=setTimeout(this.checkHover,
this.hoverTime));let{active:r,tooltip:s}=this;if(r.length&&!this.locked.has(r)&&s&&!o0(s.dom,e)||this.pending){let{pos:o}=r[0]||this.pending,l=(i=(t=r[0])===null||t===void 0?void 0:t.end)!==null&&i!==
void 0?i:o;(o==l?this.view.posAtCoords(this.lastMove)!=o:!l0(this.view,o,l,e.clientX,e.clientY))&&(this.view.dispatch({effects:this.setHover.of([])}),this.pending=null)}}mouseleave(e){clearTimeout(this.
hoverTimeout),this.hoverTimeout=-1;let{active:t}=this;if(t.length&&!this.locked.has(t)){let{tooltip:i}=this;i&&i.dom.contains(e.relatedTarget)?this.watchTooltipLeave(i.dom):this.view.dispatch({effects:this.
setHover.of([])})}}watchTooltipLeave(e){let t=i=>{e.removeEventListener("mouseleave",t);let{active:r}=this;r.length&&!this.locked.has(r)&&!this.view.dom.contains(i.relatedTarget)&&this.view.dispatch({
effects:this.setHover.of([])})};e.addEventListener("mouseleave",t)}destroy(){clearTimeout(this.hoverTimeout),clearTimeout(this.restartTimeout),this.view.dom.removeEventListener("mouseleave",this.mouseleave),
this.view.dom.removeEventListener("mousemove",this.mousemove)}},rs=4;function o0(n,e){let{left:t,right:i,top:r,bottom:s}=n.getBoundingClientRect(),o;if(o=n.querySelector(".cm-tooltip-arrow")){let l=o.
getBoundingClientRect();r=Math.min(l.top,r),s=Math.max(l.bottom,s)}return e.clientX>=t-rs&&e.clientX<=i+rs&&e.clientY>=r-rs&&e.clientY<=s+rs}function l0(n,e,t,i,r,s){let o=n.scrollDOM.getBoundingClientRect(),
l=n.documentTop+n.documentPadding.top+n.contentHeight;if(o.left>i||o.right<i||o.top>r||Math.min(o.bottom,l)<r)return!1;let a=n.posAtCoords({x:i,y:r},!1);return a>=e&&a<=t}function Sf(n,e={}){let t=se.
define(),i=new WeakMap,r=$e.define({create(){return[]},update(o,l){let a=i.get(o);if(o.length&&(e.hideOnChange&&(l.docChanged||l.selection)?o=[]:a&&a(l)?o=[]:e.hideOn&&(o=o.filter(h=>!e.hideOn(l,h)))),
l.docChanged&&o.length){let h=[];for(let c of o){let f=l.changes.mapPos(c.pos,-1,Be.TrackDel);if(f!=null){let d=Object.assign(Object.create(null),c);d.pos=f,d.end!=null&&(d.end=l.changes.mapPos(d.end)),
h.push(d)}}o=h}for(let h of l.effects)h.is(t)&&(o=h.value,a=void 0),(h.is(a0)&&!h.value||h.value==r)&&(o=[]);return o.length&&a&&i.set(o,a),o},provide:o=>ws.from(o)}),s=ze.define(o=>new Ul(o,n,r,i,t,e.
hoverTime||300));return{active:r,extension:[r,s,s0.of(s),r0]}}var a0=se.define();var ku=L.define({combine(n){let e,t;for(let i of n)e=e||i.topContainer,t=t||i.bottomContainer;return{topContainer:e,bottomContainer:t}}});var h0=ze.fromClass(class{constructor(n){this.input=n.state.facet(bs),this.specs=this.input.filter(t=>t),this.panels=this.specs.map(t=>t(n));let e=n.state.facet(ku);this.top=new Gn(n,!0,e.topContainer),
this.bottom=new Gn(n,!1,e.bottomContainer),this.top.sync(this.panels.filter(t=>t.top)),this.bottom.sync(this.panels.filter(t=>!t.top));for(let t of this.panels)t.dom.classList.add("cm-panel"),t.mount&&
t.mount()}update(n){let e=n.state.facet(ku);this.top.container!=e.topContainer&&(this.top.sync([]),this.top=new Gn(n.view,!0,e.topContainer)),this.bottom.container!=e.bottomContainer&&(this.bottom.sync(
[]),this.bottom=new Gn(n.view,!1,e.bottomContainer)),this.top.syncClasses(),this.bottom.syncClasses();let t=n.state.facet(bs);if(t!=this.input){let i=t.filter(a=>a),r=[],s=[],o=[],l=[];for(let a of i){
let h=this.specs.indexOf(a),c;h<0?(c=a(n.view),l.push(c)):(c=this.panels[h],c.update&&c.update(n)),r.push(c),(c.top?s:o).push(c)}this.specs=i,this.panels=r,this.top.sync(s),this.bottom.sync(o);for(let a of l)
a.dom.classList.add("cm-panel"),a.mount&&a.mount()}else for(let i of this.panels)i.update&&i.update(n)}destroy(){this.top.sync([]),this.bottom.sync([])}},{provide:n=>$.coveredMargins.of(e=>{let t=e.plugin(
n);if(!t)return null;let i,r,s;return t.top.dom&&!t.top.container&&(i=t.top.dom.getBoundingClientRect().bottom,s=t.top.dom),t.bottom.dom&&!t.bottom.container&&(r=t.bottom.dom.getBoundingClientRect().top,
s=t.bottom.dom),s?{top:i,bottom:r,elt:s}:null})}),Gn=class{constructor(e,t,i){this.view=e,this.top=t,this.container=i,this.dom=void 0,this.classes="",this.panels=[],this.syncClasses()}sync(e){for(let t of this.
panels)t.destroy&&e.indexOf(t)<0&&t.destroy();this.panels=e,this.syncDOM()}syncDOM(){if(this.panels.length==0){this.dom&&(this.dom.remove(),this.dom=void 0);return}if(!this.dom){this.dom=document.createElement(
"div"),this.dom.className=this.top?"cm-panels cm-panels-top":"cm-panels cm-panels-bottom";let t=this.container||this.view.dom;t.insertBefore(this.dom,this.top?t.firstChild:null)}let e=this.dom.firstChild;
for(let t of this.panels)if(t.dom.parentNode==this.dom){for(;e!=t.dom;)e=Su(e);e=e.nextSibling}else this.dom.insertBefore(t.dom,e);for(;e;)e=Su(e)}syncClasses(){if(!(!this.container||this.classes==this.
view.themeClasses)){for(let e of this.classes.split(" "))e&&this.container.classList.remove(e);for(let e of(this.classes=this.view.themeClasses).split(" "))e&&this.container.classList.add(e)}}};function Su(n){
let e=n.nextSibling;return n.remove(),e}var bs=L.define({enables:h0});var ft=class extends Tt{compare(e){return this==e||this.constructor==e.constructor&&this.eq(e)}eq(e){return!1}destroy(e){}};ft.prototype.elementClass="";ft.prototype.toDOM=void 0;ft.prototype.mapMode=
Be.TrackBefore;ft.prototype.startSide=ft.prototype.endSide=-1;ft.prototype.point=!0;var il=L.define(),c0=L.define();var os=L.define();var Gl=L.define({combine:n=>n.some(e=>e)});function u0(n){let e=[f0];return n&&n.fixed===!1&&e.push(Gl.of(!0)),e}var f0=ze.fromClass(class{constructor(n){this.view=n,this.domAfter=null,this.prevViewport=
n.viewport,this.dom=document.createElement("div"),this.dom.className="cm-gutters cm-gutters-before",this.dom.setAttribute("aria-hidden","true"),this.dom.style.minHeight=this.view.contentHeight/this.view.
scaleY+"px",this.gutters=n.state.facet(os).map(e=>new xs(n,e)),this.fixed=!n.state.facet(Gl);for(let e of this.gutters)e.config.side=="after"?this.getDOMAfter().appendChild(e.dom):this.dom.appendChild(
e.dom);this.fixed&&(this.dom.style.position="sticky"),this.syncGutters(!1),n.scrollDOM.insertBefore(this.dom,n.contentDOM)}getDOMAfter(){return this.domAfter||(this.domAfter=document.createElement("di\
v"),this.domAfter.className="cm-gutters cm-gutters-after",this.domAfter.setAttribute("aria-hidden","true"),this.domAfter.style.minHeight=this.view.contentHeight/this.view.scaleY+"px",this.domAfter.style.
position=this.fixed?"sticky":"",this.view.scrollDOM.appendChild(this.domAfter)),this.domAfter}update(n){if(this.updateGutters(n)){let e=this.prevViewport,t=n.view.viewport,i=Math.min(e.to,t.to)-Math.max(
e.from,t.from);this.syncGutters(i<(t.to-t.from)*.8)}if(n.geometryChanged){let e=this.view.contentHeight/this.view.scaleY+"px";this.dom.style.minHeight=e,this.domAfter&&(this.domAfter.style.minHeight=e)}
this.view.state.facet(Gl)!=!this.fixed&&(this.fixed=!this.fixed,this.dom.style.position=this.fixed?"sticky":"",this.domAfter&&(this.domAfter.style.position=this.fixed?"sticky":"")),this.prevViewport=n.
view.viewport}syncGutters(n){let e=this.dom.nextSibling;n&&(this.dom.remove(),this.domAfter&&this.domAfter.remove());let t=ae.iter(this.view.state.facet(il),this.view.viewport.from),i=[],r=this.gutters.
map(s=>new Yl(s,this.view.viewport,-this.view.documentPadding.top));for(let s of this.view.viewportLineBlocks)if(i.length&&(i=[]),Array.isArray(s.type)){let o=!0;for(let l of s.type)if(l.type==qe.Text&&
o){Kl(t,i,l.from);for(let a of r)a.line(this.view,l,i);o=!1}else if(l.widget)for(let a of r)a.widget(this.view,l)}else if(s.type==qe.Text){Kl(t,i,s.from);for(let o of r)o.line(this.view,s,i)}else if(s.
widget)for(let o of r)o.widget(this.view,s);for(let s of r)s.finish();n&&(this.view.scrollDOM.insertBefore(this.dom,e),this.domAfter&&this.view.scrollDOM.appendChild(this.domAfter))}updateGutters(n){let e=n.
startState.facet(os),t=n.state.facet(os),i=n.docChanged||n.heightChanged||n.viewportChanged||!ae.eq(n.startState.facet(il),n.state.facet(il),n.view.viewport.from,n.view.viewport.to);if(e==t)for(let r of this.
gutters)r.update(n)&&(i=!0);else{i=!0;let r=[];for(let s of t){let o=e.indexOf(s);o<0?r.push(new xs(this.view,s)):(this.gutters[o].update(n),r.push(this.gutters[o]))}for(let s of this.gutters)s.dom.remove(),
r.indexOf(s)<0&&s.destroy();for(let s of r)s.config.side=="after"?this.getDOMAfter().appendChild(s.dom):this.dom.appendChild(s.dom);this.gutters=r}return i}destroy(){for(let n of this.gutters)n.destroy();
this.dom.remove(),this.domAfter&&this.domAfter.remove()}},{provide:n=>$.coveredMargins.of(e=>{var t;let i=e.plugin(n);if(!i||i.gutters.length==0||!i.fixed)return null;let r=i.dom.getBoundingClientRect(),
s=(t=i.domAfter)===null||t===void 0?void 0:t.getBoundingClientRect();return e.textDirection==pe.LTR?{left:r.right,right:s?.left,elt:i.dom}:{right:r.left,left:s?.right,elt:i.dom}})});function Eu(n){return Array.
isArray(n)?n:[n]}function Kl(n,e,t){for(;n.value&&n.from<=t;)n.from==t&&e.push(n.value),n.next()}var Yl=class{constructor(e,t,i){this.gutter=e,this.height=i,this.i=0,this.cursor=ae.iter(e.markers,t.from)}addElement(e,t,i){
let{gutter:r}=this,s=(t.top-this.height)/e.scaleY,o=t.height/e.scaleY;if(this.i==r.elements.length){let l=new ks(e,o,s,i);r.elements.push(l),r.dom.appendChild(l.dom)}else r.elements[this.i].update(e,o,
s,i);this.height=t.bottom,this.i++}line(e,t,i){let r=[];Kl(this.cursor,r,t.from),i.length&&(r=r.concat(i));let s=this.gutter.config.lineMarker(e,t,r);s&&r.unshift(s);let o=this.gutter;r.length==0&&!o.
config.renderEmptyElements||this.addElement(e,t,r)}widget(e,t){let i=this.gutter.config.widgetMarker(e,t.widget,t),r=i?[i]:null;for(let s of e.state.facet(c0)){let o=s(e,t.widget,t);o&&(r||(r=[])).push(
o)}r&&this.addElement(e,t,r)}finish(){let e=this.gutter;for(;e.elements.length>this.i;){let t=e.elements.pop();e.dom.removeChild(t.dom),t.destroy()}}},xs=class{constructor(e,t){this.view=e,this.config=
t,this.elements=[],this.spacer=null,this.dom=document.createElement("div"),this.dom.className="cm-gutter"+(this.config.class?" "+this.config.class:"");for(let i in t.domEventHandlers)this.dom.addEventListener(
i,r=>{let s=r.target,o;if(s!=this.dom&&this.dom.contains(s)){for(;s.parentNode!=this.dom;)s=s.parentNode;let a=s.getBoundingClientRect();o=(a.top+a.bottom)/2}else o=r.clientY;let l=e.lineBlockAtHeight(
o-e.documentTop);t.domEventHandlers[i](e,l,r)&&r.preventDefault()});this.markers=Eu(t.markers(e)),t.initialSpacer&&(this.spacer=new ks(e,0,0,[t.initialSpacer(e)]),this.dom.appendChild(this.spacer.dom),
this.spacer.dom.style.cssText+="visibility: hidden; pointer-events: none")}update(e){let t=this.markers;if(this.markers=Eu(this.config.markers(e.view)),this.spacer&&this.config.updateSpacer){let r=this.
config.updateSpacer(this.spacer.markers[0],e);r!=this.spacer.markers[0]&&this.spacer.update(e.view,0,0,[r])}let i=e.view.viewport;return!ae.eq(this.markers,t,i.from,i.to)||(this.config.lineMarkerChange?
this.config.lineMarkerChange(e):!1)}destroy(){for(let e of this.elements)e.destroy()}},ks=class{constructor(e,t,i,r){this.height=-1,this.above=0,this.markers=[],this.dom=document.createElement("div"),
this.dom.className="cm-gutterElement",this.update(e,t,i,r)}update(e,t,i,r){this.height!=t&&(this.height=t,this.dom.style.height=t+"px"),this.above!=i&&(this.dom.style.marginTop=(this.above=i)?i+"px":""),
d0(this.markers,r)||this.setMarkers(e,r)}setMarkers(e,t){let i="cm-gutterElement",r=this.dom.firstChild;for(let s=0,o=0;;){let l=o,a=s<t.length?t[s++]:null,h=!1;if(a){let c=a.elementClass;c&&(i+=" "+c);
for(let f=o;f<this.markers.length;f++)if(this.markers[f].compare(a)){l=f,h=!0;break}}else l=this.markers.length;for(;o<l;){let c=this.markers[o++];if(c.toDOM){c.destroy(r);let f=r.nextSibling;r.remove(),
r=f}}if(!a)break;a.toDOM&&(h?r=r.nextSibling:this.dom.insertBefore(a.toDOM(e),r)),h&&o++}this.dom.className=i,this.markers=t}destroy(){this.setMarkers(null,[])}};function d0(n,e){if(n.length!=e.length)
return!1;for(let t=0;t<n.length;t++)if(!n[t].compare(e[t]))return!1;return!0}var p0=L.define(),m0=L.define(),Kn=L.define({combine(n){return Qt(n,{formatNumber:String,domEventHandlers:{}},{domEventHandlers(e,t){
let i=Object.assign({},e);for(let r in t){let s=i[r],o=t[r];i[r]=s?(l,a,h)=>s(l,a,h)||o(l,a,h):o}return i}})}}),Hi=class extends ft{constructor(e){super(),this.number=e}eq(e){return this.number==e.number}toDOM(){
return document.createTextNode(this.number)}};function rl(n,e){return n.state.facet(Kn).formatNumber(e,n.state)}var g0=os.compute([Kn],n=>({class:"cm-lineNumbers",renderEmptyElements:!1,markers(e){return e.
state.facet(p0)},lineMarker(e,t,i){return i.some(r=>r.toDOM)?null:new Hi(rl(e,e.state.doc.lineAt(t.from).number))},widgetMarker:(e,t,i)=>{for(let r of e.state.facet(m0)){let s=r(e,t,i);if(s)return s}return null},
lineMarkerChange:e=>e.startState.facet(Kn)!=e.state.facet(Kn),initialSpacer(e){return new Hi(rl(e,Au(e.state.doc.lines)))},updateSpacer(e,t){let i=rl(t.view,Au(t.view.state.doc.lines));return i==e.number?
e:new Hi(i)},domEventHandlers:n.facet(Kn).domEventHandlers,side:"before"}));function Ef(n={}){return[Kn.of(n),u0(),g0]}function Au(n){let e=9;for(;e<n;)e=e*10+9;return e}var v0=0,Gi=class{constructor(e,t){this.from=e,this.to=t}},G=class{constructor(e={}){this.id=v0++,this.perNode=!!e.perNode,this.deserialize=e.deserialize||(()=>{throw new Error("This node type doesn't\
 define a deserialize function")}),this.combine=e.combine||null}add(e){if(this.perNode)throw new RangeError("Can't add per-node props to node types");return typeof e!="function"&&(e=He.match(e)),t=>{let i=e(
t);return i===void 0?null:[this,i]}}};G.closedBy=new G({deserialize:n=>n.split(" ")});G.openedBy=new G({deserialize:n=>n.split(" ")});G.group=new G({deserialize:n=>n.split(" ")});G.isolate=new G({deserialize:n=>{
if(n&&n!="rtl"&&n!="ltr"&&n!="auto")throw new RangeError("Invalid value for isolate: "+n);return n||"auto"}});G.contextHash=new G({perNode:!0});G.lookAhead=new G({perNode:!0});G.mounted=new G({perNode:!0});
var En=class{constructor(e,t,i,r=!1){this.tree=e,this.overlay=t,this.parser=i,this.bracketed=r}static get(e){return e&&e.props&&e.props[G.mounted.id]}},w0=Object.create(null),He=class n{constructor(e,t,i,r=0){
this.name=e,this.props=t,this.id=i,this.flags=r}static define(e){let t=e.props&&e.props.length?Object.create(null):w0,i=(e.top?1:0)|(e.skipped?2:0)|(e.error?4:0)|(e.name==null?8:0),r=new n(e.name||"",
t,e.id,i);if(e.props){for(let s of e.props)if(Array.isArray(s)||(s=s(r)),s){if(s[0].perNode)throw new RangeError("Can't store a per-node prop on a node type");t[s[0].id]=s[1]}}return r}prop(e){return this.
props[e.id]}get isTop(){return(this.flags&1)>0}get isSkipped(){return(this.flags&2)>0}get isError(){return(this.flags&4)>0}get isAnonymous(){return(this.flags&8)>0}is(e){if(typeof e=="string"){if(this.
name==e)return!0;let t=this.prop(G.group);return t?t.indexOf(e)>-1:!1}return this.id==e}static match(e){let t=Object.create(null);for(let i in e)for(let r of i.split(" "))t[r]=e[i];return i=>{for(let r=i.
prop(G.group),s=-1;s<(r?r.length:0);s++){let o=t[s<0?i.name:r[s]];if(o)return o}}}};He.none=new He("",Object.create(null),0,8);var Os=class n{constructor(e){this.types=e;for(let t=0;t<e.length;t++)if(e[t].
id!=t)throw new RangeError("Node type ids should correspond to array positions when creating a node set")}extend(...e){let t=[];for(let i of this.types){let r=null;for(let s of e){let o=s(i);if(o){r||
(r=Object.assign({},i.props));let l=o[1],a=o[0];a.combine&&a.id in r&&(l=a.combine(r[a.id],l)),r[a.id]=l}}t.push(r?new He(i.name,r,i.id,i.flags):i)}return new n(t)}},Cs=new WeakMap,Af=new WeakMap,xe;(function(n){
n[n.ExcludeBuffers=1]="ExcludeBuffers",n[n.IncludeAnonymous=2]="IncludeAnonymous",n[n.IgnoreMounts=4]="IgnoreMounts",n[n.IgnoreOverlays=8]="IgnoreOverlays",n[n.EnterBracketed=16]="EnterBracketed"})(xe||
(xe={}));var ve=class n{constructor(e,t,i,r,s){if(this.type=e,this.children=t,this.positions=i,this.length=r,this.props=null,s&&s.length){this.props=Object.create(null);for(let[o,l]of s)this.props[typeof o==
"number"?o:o.id]=l}}toString(){let e=En.get(this);if(e&&!e.overlay)return e.tree.toString();let t="";for(let i of this.children){let r=i.toString();r&&(t&&(t+=","),t+=r)}return this.type.name?(/\W/.test(
this.type.name)&&!this.type.isError?JSON.stringify(this.type.name):this.type.name)+(t.length?"("+t+")":""):t}cursor(e=0){return new Xi(this.topNode,e)}cursorAt(e,t=0,i=0){let r=Cs.get(this)||this.topNode,
s=new Xi(r);return s.moveTo(e,t),Cs.set(this,s._tree),s}get topNode(){return new Rt(this,0,0,null)}resolve(e,t=0){let i=Ki(Cs.get(this)||this.topNode,e,t,!1);return Cs.set(this,i),i}resolveInner(e,t=0){
let i=Ki(Af.get(this)||this.topNode,e,t,!0);return Af.set(this,i),i}resolveStack(e,t=0){return y0(this,e,t)}iterate(e){let{enter:t,leave:i,from:r=0,to:s=this.length}=e,o=e.mode||0,l=(o&xe.IncludeAnonymous)>
0;for(let a=this.cursor(o|xe.IncludeAnonymous);;){let h=!1;if(a.from<=s&&a.to>=r&&(!l&&a.type.isAnonymous||t(a)!==!1)){if(a.firstChild())continue;h=!0}for(;h&&i&&(l||!a.type.isAnonymous)&&i(a),!a.nextSibling();){
if(!a.parent())return;h=!0}}}prop(e){return e.perNode?this.props?this.props[e.id]:void 0:this.type.prop(e)}get propValues(){let e=[];if(this.props)for(let t in this.props)e.push([+t,this.props[t]]);return e}balance(e={}){
return this.children.length<=8?this:da(He.none,this.children,this.positions,0,this.children.length,0,this.length,(t,i,r)=>new n(this.type,t,i,r,this.propValues),e.makeTree||((t,i,r)=>new n(He.none,t,i,
r)))}static build(e){return b0(e)}};ve.empty=new ve(He.none,[],[],0);var la=class n{constructor(e,t){this.buffer=e,this.index=t}get id(){return this.buffer[this.index-4]}get start(){return this.buffer[this.
index-3]}get end(){return this.buffer[this.index-2]}get size(){return this.buffer[this.index-1]}get pos(){return this.index}next(){this.index-=4}fork(){return new n(this.buffer,this.index)}},rn=class n{constructor(e,t,i){
this.buffer=e,this.length=t,this.set=i}get type(){return He.none}toString(){let e=[];for(let t=0;t<this.buffer.length;)e.push(this.childString(t)),t=this.buffer[t+3];return e.join(",")}childString(e){
let t=this.buffer[e],i=this.buffer[e+3],r=this.set.types[t],s=r.name;if(/\W/.test(s)&&!r.isError&&(s=JSON.stringify(s)),e+=4,i==e)return s;let o=[];for(;e<i;)o.push(this.childString(e)),e=this.buffer[e+
3];return s+"("+o.join(",")+")"}findChild(e,t,i,r,s){let{buffer:o}=this,l=-1;for(let a=e;a!=t&&!(_f(s,r,o[a+1],o[a+2])&&(l=a,i>0));a=o[a+3]);return l}slice(e,t,i){let r=this.buffer,s=new Uint16Array(t-
e),o=0;for(let l=e,a=0;l<t;){s[a++]=r[l++],s[a++]=r[l++]-i;let h=s[a++]=r[l++]-i;s[a++]=r[l++]-e,o=Math.max(o,h)}return new n(s,o,this.set)}};function _f(n,e,t,i){switch(n){case-2:return t<e;case-1:return i>=
e&&t<e;case 0:return t<e&&i>e;case 1:return t<=e&&i>e;case 2:return i>e;case 4:return!0}}function Ki(n,e,t,i){for(var r;n.from==n.to||(t<1?n.from>=e:n.from>e)||(t>-1?n.to<=e:n.to<e);){let o=!i&&n instanceof
Rt&&n.index<0?null:n.parent;if(!o)return n;n=o}let s=i?0:xe.IgnoreOverlays;if(i)for(let o=n,l=o.parent;l;o=l,l=o.parent)o instanceof Rt&&o.index<0&&((r=l.enter(e,t,s))===null||r===void 0?void 0:r.from)!=
o.from&&(n=l);for(;;){let o=n.enter(e,t,s);if(!o)return n;n=o}}var Rs=class{cursor(e=0){return new Xi(this,e)}getChild(e,t=null,i=null){let r=Tf(this,e,t,i);return r.length?r[0]:null}getChildren(e,t=null,i=null){
return Tf(this,e,t,i)}resolve(e,t=0){return Ki(this,e,t,!1)}resolveInner(e,t=0){return Ki(this,e,t,!0)}matchContext(e){return aa(this.parent,e)}enterUnfinishedNodesBefore(e){let t=this.childBefore(e),
i=this;for(;t;){let r=t.lastChild;if(!r||r.to!=t.to)break;r.type.isError&&r.from==r.to?(i=t,t=r.prevSibling):t=r}return i}get node(){return this}get next(){return this.parent}},Rt=class n extends Rs{constructor(e,t,i,r){
super(),this._tree=e,this.from=t,this.index=i,this._parent=r}get type(){return this._tree.type}get name(){return this._tree.type.name}get to(){return this.from+this._tree.length}nextChild(e,t,i,r,s=0){
for(let o=this;;){for(let{children:l,positions:a}=o._tree,h=t>0?l.length:-1;e!=h;e+=t){let c=l[e],f=a[e]+o.from,d;if(!(!(s&xe.EnterBracketed&&c instanceof ve&&(d=En.get(c))&&!d.overlay&&d.bracketed&&i>=
f&&i<=f+c.length)&&!_f(r,i,f,f+c.length))){if(c instanceof rn){if(s&xe.ExcludeBuffers)continue;let p=c.findChild(0,c.buffer.length,t,i-f,r);if(p>-1)return new Yi(new ha(o,c,e,f),null,p)}else if(s&xe.IncludeAnonymous||
!c.type.isAnonymous||fa(c)){let p;if(!(s&xe.IgnoreMounts)&&(p=En.get(c))&&!p.overlay)return new n(p.tree,f,e,o);let m=new n(c,f,e,o);return s&xe.IncludeAnonymous||!m.type.isAnonymous?m:m.nextChild(t<0?
c.children.length-1:0,t,i,r,s)}}}if(s&xe.IncludeAnonymous||!o.type.isAnonymous||(o.index>=0?e=o.index+t:e=t<0?-1:o._parent._tree.children.length,o=o._parent,!o))return null}}get firstChild(){return this.
nextChild(0,1,0,4)}get lastChild(){return this.nextChild(this._tree.children.length-1,-1,0,4)}childAfter(e){return this.nextChild(0,1,e,2)}childBefore(e){return this.nextChild(this._tree.children.length-
1,-1,e,-2)}prop(e){return this._tree.prop(e)}enter(e,t,i=0){let r;if(!(i&xe.IgnoreOverlays)&&(r=En.get(this._tree))&&r.overlay){let s=e-this.from,o=i&xe.EnterBracketed&&r.bracketed;for(let{from:l,to:a}of r.
overlay)if((t>0||o?l<=s:l<s)&&(t<0||o?a>=s:a>s))return new n(r.tree,r.overlay[0].from+this.from,-1,this)}return this.nextChild(0,1,e,t,i)}nextSignificantParent(){let e=this;for(;e.type.isAnonymous&&e.
_parent;)e=e._parent;return e}get parent(){return this._parent?this._parent.nextSignificantParent():null}get nextSibling(){return this._parent&&this.index>=0?this._parent.nextChild(this.index+1,1,0,4):
null}get prevSibling(){return this._parent&&this.index>=0?this._parent.nextChild(this.index-1,-1,0,4):null}get tree(){return this._tree}toTree(){return this._tree}toString(){return this._tree.toString()}};
function Tf(n,e,t,i){let r=n.cursor(),s=[];if(!r.firstChild())return s;if(t!=null){for(let o=!1;!o;)if(o=r.type.is(t),!r.nextSibling())return s}for(;;){if(i!=null&&r.type.is(i))return s;if(r.type.is(e)&&
s.push(r.node),!r.nextSibling())return i==null?s:[]}}function aa(n,e,t=e.length-1){for(let i=n;t>=0;i=i.parent){if(!i)return!1;if(!i.type.isAnonymous){if(e[t]&&e[t]!=i.name)return!1;t--}}return!0}var ha=class{constructor(e,t,i,r){
this.parent=e,this.buffer=t,this.index=i,this.start=r}},Yi=class n extends Rs{get name(){return this.type.name}get from(){return this.context.start+this.context.buffer.buffer[this.index+1]}get to(){return this.
context.start+this.context.buffer.buffer[this.index+2]}constructor(e,t,i){super(),this.context=e,this._parent=t,this.index=i,this.type=e.buffer.set.types[e.buffer.buffer[i]]}child(e,t,i){let{buffer:r}=this.
context,s=r.findChild(this.index+4,r.buffer[this.index+3],e,t-this.context.start,i);return s<0?null:new n(this.context,this,s)}get firstChild(){return this.child(1,0,4)}get lastChild(){return this.child(
-1,0,4)}childAfter(e){return this.child(1,e,2)}childBefore(e){return this.child(-1,e,-2)}prop(e){return this.type.prop(e)}enter(e,t,i=0){if(i&xe.ExcludeBuffers)return null;let{buffer:r}=this.context,s=r.
findChild(this.index+4,r.buffer[this.index+3],t>0?1:-1,e-this.context.start,t);return s<0?null:new n(this.context,this,s)}get parent(){return this._parent||this.context.parent.nextSignificantParent()}externalSibling(e){
return this._parent?null:this.context.parent.nextChild(this.context.index+e,e,0,4)}get nextSibling(){let{buffer:e}=this.context,t=e.buffer[this.index+3];return t<(this._parent?e.buffer[this._parent.index+
3]:e.buffer.length)?new n(this.context,this._parent,t):this.externalSibling(1)}get prevSibling(){let{buffer:e}=this.context,t=this._parent?this._parent.index+4:0;return this.index==t?this.externalSibling(
-1):new n(this.context,this._parent,e.findChild(t,this.index,-1,0,4))}get tree(){return null}toTree(){let e=[],t=[],{buffer:i}=this.context,r=this.index+4,s=i.buffer[this.index+3];if(s>r){let o=i.buffer[this.
index+1];e.push(i.slice(r,s,o)),t.push(0)}return new ve(this.type,e,t,this.to-this.from)}toString(){return this.context.buffer.childString(this.index)}};function Of(n){if(!n.length)return null;let e=0,
t=n[0];for(let s=1;s<n.length;s++){let o=n[s];(o.from>t.from||o.to<t.to)&&(t=o,e=s)}let i=t instanceof Rt&&t.index<0?null:t.parent,r=n.slice();return i?r[e]=i:r.splice(e,1),new ca(r,t)}var ca=class{constructor(e,t){
this.heads=e,this.node=t}get next(){return Of(this.heads)}};function y0(n,e,t){let i=n.resolveInner(e,t),r=null;for(let s=i instanceof Rt?i:i.context.parent;s;s=s.parent)if(s.index<0){let o=s.parent;(r||
(r=[i])).push(o.resolve(e,t)),s=o}else{let o=En.get(s.tree);if(o&&o.overlay&&o.overlay[0].from<=e&&o.overlay[o.overlay.length-1].to>=e){let l=new Rt(o.tree,o.overlay[0].from+s.from,-1,s);(r||(r=[i])).
push(Ki(l,e,t,!1))}}return r?Of(r):i}var Xi=class{get name(){return this.type.name}constructor(e,t=0){if(this.buffer=null,this.stack=[],this.index=0,this.bufferNode=null,this.mode=t&~xe.EnterBracketed,
e instanceof Rt)this.yieldNode(e);else{this._tree=e.context.parent,this.buffer=e.context;for(let i=e._parent;i;i=i._parent)this.stack.unshift(i.index);this.bufferNode=e,this.yieldBuf(e.index)}}yieldNode(e){
return e?(this._tree=e,this.type=e.type,this.from=e.from,this.to=e.to,!0):!1}yieldBuf(e,t){this.index=e;let{start:i,buffer:r}=this.buffer;return this.type=t||r.set.types[r.buffer[e]],this.from=i+r.buffer[e+
1],this.to=i+r.buffer[e+2],!0}yield(e){return e?e instanceof Rt?(this.buffer=null,this.yieldNode(e)):(this.buffer=e.context,this.yieldBuf(e.index,e.type)):!1}toString(){return this.buffer?this.buffer.
buffer.childString(this.index):this._tree.toString()}enterChild(e,t,i){if(!this.buffer)return this.yield(this._tree.nextChild(e<0?this._tree._tree.children.length-1:0,e,t,i,this.mode));let{buffer:r}=this.
buffer,s=r.findChild(this.index+4,r.buffer[this.index+3],e,t-this.buffer.start,i);return s<0?!1:(this.stack.push(this.index),this.yieldBuf(s))}firstChild(){return this.enterChild(1,0,4)}lastChild(){return this.
enterChild(-1,0,4)}childAfter(e){return this.enterChild(1,e,2)}childBefore(e){return this.enterChild(-1,e,-2)}enter(e,t,i=this.mode){return this.buffer?i&xe.ExcludeBuffers?!1:this.enterChild(1,e,t):this.
yield(this._tree.enter(e,t,i))}parent(){if(!this.buffer)return this.yieldNode(this.mode&xe.IncludeAnonymous?this._tree._parent:this._tree.parent);if(this.stack.length)return this.yieldBuf(this.stack.pop());
let e=this.mode&xe.IncludeAnonymous?this.buffer.parent:this.buffer.parent.nextSignificantParent();return this.buffer=null,this.yieldNode(e)}sibling(e){if(!this.buffer)return this._tree._parent?this.yield(
this._tree.index<0?null:this._tree._parent.nextChild(this._tree.index+e,e,0,4,this.mode)):!1;let{buffer:t}=this.buffer,i=this.stack.length-1;if(e<0){let r=i<0?0:this.stack[i]+4;if(this.index!=r)return this.
yieldBuf(t.findChild(r,this.index,-1,0,4))}else{let r=t.buffer[this.index+3];if(r<(i<0?t.buffer.length:t.buffer[this.stack[i]+3]))return this.yieldBuf(r)}return i<0?this.yield(this.buffer.parent.nextChild(
this.buffer.index+e,e,0,4,this.mode)):!1}nextSibling(){return this.sibling(1)}prevSibling(){return this.sibling(-1)}atLastNode(e){let t,i,{buffer:r}=this;if(r){if(e>0){if(this.index<r.buffer.buffer.length)
return!1}else for(let s=0;s<this.index;s++)if(r.buffer.buffer[s+3]<this.index)return!1;({index:t,parent:i}=r)}else({index:t,_parent:i}=this._tree);for(;i;{index:t,_parent:i}=i)if(t>-1)for(let s=t+e,o=e<
0?-1:i._tree.children.length;s!=o;s+=e){let l=i._tree.children[s];if(this.mode&xe.IncludeAnonymous||l instanceof rn||!l.type.isAnonymous||fa(l))return!1}return!0}move(e,t){if(t&&this.enterChild(e,0,4))
return!0;for(;;){if(this.sibling(e))return!0;if(this.atLastNode(e)||!this.parent())return!1}}next(e=!0){return this.move(1,e)}prev(e=!0){return this.move(-1,e)}moveTo(e,t=0){for(;(this.from==this.to||
(t<1?this.from>=e:this.from>e)||(t>-1?this.to<=e:this.to<e))&&this.parent(););for(;this.enterChild(1,e,t););return this}get node(){if(!this.buffer)return this._tree;let e=this.bufferNode,t=null,i=0;if(e&&
e.context==this.buffer)e:for(let r=this.index,s=this.stack.length;s>=0;){for(let o=e;o;o=o._parent)if(o.index==r){if(r==this.index)return o;t=o,i=s+1;break e}r=this.stack[--s]}for(let r=i;r<this.stack.
length;r++)t=new Yi(this.buffer,t,this.stack[r]);return this.bufferNode=new Yi(this.buffer,t,this.index)}get tree(){return this.buffer?null:this._tree._tree}iterate(e,t){for(let i=0;;){let r=!1;if(this.
type.isAnonymous||e(this)!==!1){if(this.firstChild()){i++;continue}this.type.isAnonymous||(r=!0)}for(;;){if(r&&t&&t(this),r=this.type.isAnonymous,!i)return;if(this.nextSibling())break;this.parent(),i--,
r=!0}}}matchContext(e){if(!this.buffer)return aa(this.node.parent,e);let{buffer:t}=this.buffer,{types:i}=t.set;for(let r=e.length-1,s=this.stack.length-1;r>=0;s--){if(s<0)return aa(this._tree,e,r);let o=i[t.
buffer[this.stack[s]]];if(!o.isAnonymous){if(e[r]&&e[r]!=o.name)return!1;r--}}return!0}};function fa(n){return n.children.some(e=>e instanceof rn||!e.type.isAnonymous||fa(e))}function b0(n){var e;let{
buffer:t,nodeSet:i,maxBufferLength:r=1024,reused:s=[],minRepeatType:o=i.types.length}=n,l=Array.isArray(t)?new la(t,t.length):t,a=i.types,h=0,c=0;function f(k,A,S,T,P,O){let{id:C,start:_,end:I,size:B}=l;
if(B<0)if(l.next(),B==-1){let jt=s[C];S.push(jt),T.push(_-k);return}else if(B==-3){h=C;return}else if(B==-4){c=C;return}else throw new RangeError(`Unrecognized record size: ${B}`);let V=a[C],ee,Qe,dh=_-
k;if(I-_<=r&&(Qe=v(l.pos-A,P))){let jt=new Uint16Array(Qe.size-Qe.skip),ho=l.pos-Qe.size,Dn=jt.length;for(;l.pos>ho;)Dn=w(Qe.start,jt,Dn);ee=new rn(jt,I-Qe.start,i),dh=Qe.start-k}else{let jt=c,ho=h,Dn=l.
pos-B;l.next();let Ue=[],qt=[],bt=C>=o?C:-1,It=0,Pn=I,di=jt;for(;l.pos>Dn;)bt>=0&&l.id==bt&&l.size>=0?(l.end<=Pn-r&&(m(Ue,qt,_,It,l.end,Pn,bt,di,h),It=Ue.length,Pn=l.end,di=c),l.next()):O>2500?d(_,Dn,
Ue,qt):(bt>=0&&l.size==-1&&s[l.id].type==i.types[bt]&&(It<Ue.length&&m(Ue,qt,_,It,l.end,Pn,bt,di,h),It=Ue.length+1,Pn=l.start,di=c),f(_,Dn,Ue,qt,bt,O+1));if(bt>=0&&It>0&&It<Ue.length&&m(Ue,qt,_,It,_,Pn,
bt,di,h),Ue.reverse(),qt.reverse(),bt>-1&&It>0){let ph=p(V);ee=da(V,Ue,qt,0,Ue.length,0,I-_,ph,ph)}else ee=g(V,Ue,qt,I-_,jt-I,ho)}S.push(ee),T.push(dh)}function d(k,A,S,T){let P=[],O=0,C=-1;for(;l.pos>
A;){let{id:_,start:I,end:B,size:V}=l;if(V>4)l.next();else{if(C>-1&&I<C)break;C<0&&(C=B-r),P.push(_,I,B),O++,l.next()}}if(O){let _=new Uint16Array(O*4),I=P[P.length-2];for(let B=P.length-3,V=0;B>=0;B-=
3)_[V++]=P[B],_[V++]=P[B+1]-I,_[V++]=P[B+2]-I,_[V++]=V;S.push(new rn(_,P[2]-I,i)),T.push(I-k)}}function p(k){return(A,S,T)=>{var P;let O=0,C=A.length-1,_,I;if(C>=0&&(_=A[C])instanceof ve){if(!C&&_.type==
k&&_.length==T)return _;(I=_.prop(G.lookAhead))&&(O=S[C]+_.length+I-T)}let B=0;for(let V=0;V<A.length;V++)if(A[V]instanceof ve){B=(P=A[V].prop(G.contextHash))!==null&&P!==void 0?P:0;break}return g(k,A,
S,T,O,B)}}function m(k,A,S,T,P,O,C,_,I){let B=[],V=[];for(;k.length>T;)B.push(k.pop()),V.push(A.pop()+S-P);k.push(g(i.types[C],B,V,O-P,_-O,I)),A.push(P-S)}function g(k,A,S,T,P,O,C){if(O){let _=[G.contextHash,
O];C=C?[_].concat(C):[_]}if(P>25){let _=[G.lookAhead,P];C=C?[_].concat(C):[_]}return new ve(k,A,S,T,C)}function v(k,A){let S=l.fork(),T=0,P=0,O=0,C=S.end-r,_={size:0,start:0,skip:0};e:for(let I=S.pos-
k;S.pos>I;){let B=S.size;if(S.id==A&&B>=0){_.size=T,_.start=P,_.skip=O,O+=4,T+=4,S.next();continue}let V=S.pos-B;if(B<0||V<I||S.start<C)break;let ee=S.id>=o?4:0,Qe=S.start;for(S.next();S.pos>V;){if(S.
size<0)if(S.size==-3||S.size==-4)ee+=4;else break e;else S.id>=o&&(ee+=4);S.next()}P=Qe,T+=B,O+=ee}return(A<0||T==k)&&(_.size=T,_.start=P,_.skip=O),_.size>4?_:void 0}function w(k,A,S){let{id:T,start:P,
end:O,size:C}=l;if(l.next(),C>=0&&T<o){let _=S;if(C>4){let I=l.pos-(C-4);for(;l.pos>I;)S=w(k,A,S)}A[--S]=_,A[--S]=O-k,A[--S]=P-k,A[--S]=T}else C==-3?h=T:C==-4&&(c=T);return S}let b=[],y=[];for(;l.pos>
0;)f(n.start||0,n.bufferStart||0,b,y,-1,0);let x=(e=n.length)!==null&&e!==void 0?e:b.length?y[0]+b[0].length:0;return new ve(a[n.topID],b.reverse(),y.reverse(),x)}var Cf=new WeakMap;function _s(n,e){if(!n.
isAnonymous||e instanceof rn||e.type!=n)return 1;let t=Cf.get(e);if(t==null){t=1;for(let i of e.children){if(i.type!=n||!(i instanceof ve)){t=1;break}t+=_s(n,i)}Cf.set(e,t)}return t}function da(n,e,t,i,r,s,o,l,a){
let h=0;for(let m=i;m<r;m++)h+=_s(n,e[m]);let c=Math.ceil(h*1.5/8),f=[],d=[];function p(m,g,v,w,b){for(let y=v;y<w;){let x=y,k=g[y],A=_s(n,m[y]);for(y++;y<w;y++){let S=_s(n,m[y]);if(A+S>=c)break;A+=S}
if(y==x+1){if(A>c){let S=m[x];p(S.children,S.positions,0,S.children.length,g[x]+b);continue}f.push(m[x])}else{let S=g[y-1]+m[y-1].length-k;f.push(da(n,m,g,x,y,k,S,null,a))}d.push(k+b-s)}}return p(e,t,
i,r,0),(l||a)(f,d,o)}var An=class n{constructor(e,t,i,r,s=!1,o=!1){this.from=e,this.to=t,this.tree=i,this.offset=r,this.open=(s?1:0)|(o?2:0)}get openStart(){return(this.open&1)>0}get openEnd(){return(this.open&2)>0}static addTree(e,t=[],i=!1){
let r=[new n(0,e.length,e,0,!1,i)];for(let s of t)s.to>e.length&&r.push(s);return r}static applyChanges(e,t,i=128){if(!t.length)return e;let r=[],s=1,o=e.length?e[0]:null;for(let l=0,a=0,h=0;;l++){let c=l<
t.length?t[l]:null,f=c?c.fromA:1e9;if(f-a>=i)for(;o&&o.from<f;){let d=o;if(a>=d.from||f<=d.to||h){let p=Math.max(d.from,a)-h,m=Math.min(d.to,f)-h;d=p>=m?null:new n(p,m,d.tree,d.offset+h,d.openStart||l>
0,d.openEnd||!!c)}if(d&&r.push(d),o.to>f)break;o=s<e.length?e[s++]:null}if(!c)break;a=c.toA,h=c.toA-c.toB}return r}},Ji=class{startParse(e,t,i){return typeof e=="string"&&(e=new ua(e)),i=i?i.length?i.
map(r=>new Gi(r.from,r.to)):[new Gi(0,0)]:[new Gi(0,e.length)],this.createParse(e,t||[],i)}parse(e,t,i){let r=this.startParse(e,t,i);for(;;){let s=r.advance();if(s)return s}}},ua=class{constructor(e){
this.string=e}get length(){return this.string.length}chunk(e){return this.string.slice(e)}get lineChunks(){return!1}read(e,t){return this.string.slice(e,t)}};var nA=new G({perNode:!0});var x0=0,dt=class n{constructor(e,t,i,r){this.name=e,this.set=t,this.base=i,this.modified=r,this.id=x0++}toString(){let{name:e}=this;for(let t of this.modified)t.name&&(e=`${t.name}(${e})`);return e}static define(e,t){
let i=typeof e=="string"?e:"?";if(e instanceof n&&(t=e),t?.base)throw new Error("Can not derive from a modified tag");let r=new n(i,[],null,[]);if(r.set.push(r),t)for(let s of t.set)r.set.push(s);return r}static defineModifier(e){
let t=new Ps(e);return i=>i.modified.indexOf(t)>-1?i:Ps.get(i.base||i,i.modified.concat(t).sort((r,s)=>r.id-s.id))}},k0=0,Ps=class n{constructor(e){this.name=e,this.instances=[],this.id=k0++}static get(e,t){
if(!t.length)return e;let i=t[0].instances.find(l=>l.base==e&&S0(t,l.modified));if(i)return i;let r=[],s=new dt(e.name,r,e,t);for(let l of t)l.instances.push(s);let o=E0(t);for(let l of e.set)if(!l.modified.
length)for(let a of o)r.push(n.get(l,a));return s}};function S0(n,e){return n.length==e.length&&n.every((t,i)=>t==e[i])}function E0(n){let e=[[]];for(let t=0;t<n.length;t++)for(let i=0,r=e.length;i<r;i++)
e.push(e[i].concat(n[t]));return e.sort((t,i)=>i.length-t.length)}function Nf(n){let e=Object.create(null);for(let t in n){let i=n[t];Array.isArray(i)||(i=[i]);for(let r of t.split(" "))if(r){let s=[],
o=2,l=r;for(let f=0;;){if(l=="..."&&f>0&&f+3==r.length){o=1;break}let d=/^"(?:[^"\\]|\\.)*?"|[^\/!]+/.exec(l);if(!d)throw new RangeError("Invalid path: "+r);if(s.push(d[0]=="*"?"":d[0][0]=='"'?JSON.parse(
d[0]):d[0]),f+=d[0].length,f==r.length)break;let p=r[f++];if(f==r.length&&p=="!"){o=0;break}if(p!="/")throw new RangeError("Invalid path: "+r);l=r.slice(f)}let a=s.length-1,h=s[a];if(!h)throw new RangeError(
"Invalid path: "+r);let c=new Cn(i,o,a>0?s.slice(0,a):null);e[h]=c.sort(e[h])}}return Df.add(e)}var Df=new G({combine(n,e){let t,i,r;for(;n||e;){if(!n||e&&n.depth<=e.depth?(r=e,e=e.next):(r=n,n=n.next),
t&&t.mode==r.mode&&!r.context&&!t.context)continue;let s=new Cn(r.tags,r.mode,r.context);t?t.next=s:i=s,t=s}return i}}),Cn=class{constructor(e,t,i,r){this.tags=e,this.mode=t,this.context=i,this.next=r}get opaque(){
return this.mode==0}get inherit(){return this.mode==1}sort(e){return!e||e.depth<this.depth?(this.next=e,this):(e.next=this.sort(e.next),e)}get depth(){return this.context?this.context.length:0}};Cn.empty=
new Cn([],2,null);function va(n,e){let t=Object.create(null);for(let s of n)if(!Array.isArray(s.tag))t[s.tag.id]=s.class;else for(let o of s.tag)t[o.id]=s.class;let{scope:i,all:r=null}=e||{};return{style:s=>{
let o=r;for(let l of s)for(let a of l.set){let h=t[a.id];if(h){o=o?o+" "+h:h;break}}return o},scope:i}}function A0(n,e){let t=null;for(let i of n){let r=i.style(e);r&&(t=t?t+" "+r:r)}return t}function Pf(n,e,t,i=0,r=n.
length){let s=new ma(i,Array.isArray(e)?e:[e],t);s.highlightRange(n.cursor(),i,r,"",s.highlighters),s.flush(r)}var ma=class{constructor(e,t,i){this.at=e,this.highlighters=t,this.span=i,this.class=""}startSpan(e,t){t!=this.class&&(this.flush(e),e>this.at&&(this.at=e),this.class=t)}flush(e){e>this.at&&this.class&&
this.span(this.at,e,this.class)}highlightRange(e,t,i,r,s){let{type:o,from:l,to:a}=e;if(l>=i||a<=t)return;o.isTop&&(s=this.highlighters.filter(p=>!p.scope||p.scope(o)));let h=r,c=T0(e)||Cn.empty,f=A0(s,
c.tags);if(f&&(h&&(h+=" "),h+=f,c.mode==1&&(r+=(r?" ":"")+f)),this.startSpan(Math.max(t,l),h),c.opaque)return;let d=e.tree&&e.tree.prop(G.mounted);if(d&&d.overlay){let p=e.node.enter(d.overlay[0].from+
l,1),m=this.highlighters.filter(v=>!v.scope||v.scope(d.tree.type)),g=e.firstChild();for(let v=0,w=l;;v++){let b=v<d.overlay.length?d.overlay[v]:null,y=b?b.from+l:a,x=Math.max(t,w),k=Math.min(i,y);if(x<
k&&g)for(;e.from<k&&(this.highlightRange(e,x,k,r,s),this.startSpan(Math.min(k,e.to),h),!(e.to>=y||!e.nextSibling())););if(!b||y>i)break;w=b.to+l,w>t&&(this.highlightRange(p.cursor(),Math.max(t,b.from+
l),Math.min(i,w),"",m),this.startSpan(Math.min(i,w),h))}g&&e.parent()}else if(e.firstChild()){d&&(r="");do if(!(e.to<=t)){if(e.from>=i)break;this.highlightRange(e,t,i,r,s),this.startSpan(Math.min(i,e.
to),h)}while(e.nextSibling());e.parent()}}};function T0(n){let e=n.type.prop(Df);for(;e&&e.context&&!n.matchContext(e.context);)e=e.next;return e||null}var N=dt.define,Ms=N(),sn=N(),Rf=N(sn),Mf=N(sn),
on=N(),Ns=N(on),pa=N(on),Dt=N(),Tn=N(Dt),Mt=N(),Nt=N(),ga=N(),Qi=N(ga),Ds=N(),D={comment:Ms,lineComment:N(Ms),blockComment:N(Ms),docComment:N(Ms),name:sn,variableName:N(sn),typeName:Rf,tagName:N(Rf),propertyName:Mf,
attributeName:N(Mf),className:N(sn),labelName:N(sn),namespace:N(sn),macroName:N(sn),literal:on,string:Ns,docString:N(Ns),character:N(Ns),attributeValue:N(Ns),number:pa,integer:N(pa),float:N(pa),bool:N(
on),regexp:N(on),escape:N(on),color:N(on),url:N(on),keyword:Mt,self:N(Mt),null:N(Mt),atom:N(Mt),unit:N(Mt),modifier:N(Mt),operatorKeyword:N(Mt),controlKeyword:N(Mt),definitionKeyword:N(Mt),moduleKeyword:N(
Mt),operator:Nt,derefOperator:N(Nt),arithmeticOperator:N(Nt),logicOperator:N(Nt),bitwiseOperator:N(Nt),compareOperator:N(Nt),updateOperator:N(Nt),definitionOperator:N(Nt),typeOperator:N(Nt),controlOperator:N(
Nt),punctuation:ga,separator:N(ga),bracket:Qi,angleBracket:N(Qi),squareBracket:N(Qi),paren:N(Qi),brace:N(Qi),content:Dt,heading:Tn,heading1:N(Tn),heading2:N(Tn),heading3:N(Tn),heading4:N(Tn),heading5:N(
Tn),heading6:N(Tn),contentSeparator:N(Dt),list:N(Dt),quote:N(Dt),emphasis:N(Dt),strong:N(Dt),link:N(Dt),monospace:N(Dt),strikethrough:N(Dt),inserted:N(),deleted:N(),changed:N(),invalid:N(),meta:Ds,documentMeta:N(
Ds),annotation:N(Ds),processingInstruction:N(Ds),definition:dt.defineModifier("definition"),constant:dt.defineModifier("constant"),function:dt.defineModifier("function"),standard:dt.defineModifier("st\
andard"),local:dt.defineModifier("local"),special:dt.defineModifier("special")};for(let n in D){let e=D[n];e instanceof dt&&(e.name=n)}var Lf=va([{tag:D.link,class:"tok-link"},{tag:D.heading,class:"to\
k-heading"},{tag:D.emphasis,class:"tok-emphasis"},{tag:D.strong,class:"tok-strong"},{tag:D.keyword,class:"tok-keyword"},{tag:D.atom,class:"tok-atom"},{tag:D.bool,class:"tok-bool"},{tag:D.url,class:"to\
k-url"},{tag:D.labelName,class:"tok-labelName"},{tag:D.inserted,class:"tok-inserted"},{tag:D.deleted,class:"tok-deleted"},{tag:D.literal,class:"tok-literal"},{tag:D.string,class:"tok-string"},{tag:D.number,
class:"tok-number"},{tag:[D.regexp,D.escape,D.special(D.string)],class:"tok-string2"},{tag:D.variableName,class:"tok-variableName"},{tag:D.local(D.variableName),class:"tok-variableName tok-local"},{tag:D.
definition(D.variableName),class:"tok-variableName tok-definition"},{tag:D.special(D.variableName),class:"tok-variableName2"},{tag:D.definition(D.propertyName),class:"tok-propertyName tok-definition"},
{tag:D.typeName,class:"tok-typeName"},{tag:D.namespace,class:"tok-namespace"},{tag:D.className,class:"tok-className"},{tag:D.macroName,class:"tok-macroName"},{tag:D.propertyName,class:"tok-propertyNam\
e"},{tag:D.operator,class:"tok-operator"},{tag:D.comment,class:"tok-comment"},{tag:D.meta,class:"tok-meta"},{tag:D.invalid,class:"tok-invalid"},{tag:D.punctuation,class:"tok-punctuation"}]);function If(n,e,t,i=0,r=0){e==null&&(e=n.search(/[^\s\u00a0]/),e==-1&&(e=n.length));let s=r;for(let o=i;o<e;o++)n.charCodeAt(o)==9?s+=t-s%t:s++;return s}var Zi=class{constructor(e,t,i,r){this.string=e,
this.tabSize=t,this.indentUnit=i,this.overrideIndent=r,this.pos=0,this.start=0,this.lastColumnPos=0,this.lastColumnValue=0}eol(){return this.pos>=this.string.length}sol(){return this.pos==0}peek(){return this.
string.charAt(this.pos)||void 0}next(){if(this.pos<this.string.length)return this.string.charAt(this.pos++)}eat(e){let t=this.string.charAt(this.pos),i;if(typeof e=="string"?i=t==e:i=t&&(e instanceof RegExp?
e.test(t):e(t)),i)return++this.pos,t}eatWhile(e){let t=this.pos;for(;this.eat(e););return this.pos>t}eatSpace(){let e=this.pos;for(;/[\s\u00a0]/.test(this.string.charAt(this.pos));)++this.pos;return this.
pos>e}skipToEnd(){this.pos=this.string.length}skipTo(e){let t=this.string.indexOf(e,this.pos);if(t>-1)return this.pos=t,!0}backUp(e){this.pos-=e}column(){return this.lastColumnPos<this.start&&(this.lastColumnValue=
If(this.string,this.start,this.tabSize,this.lastColumnPos,this.lastColumnValue),this.lastColumnPos=this.start),this.lastColumnValue}indentation(){var e;return(e=this.overrideIndent)!==null&&e!==void 0?
e:If(this.string,null,this.tabSize)}match(e,t,i){if(typeof e=="string"){let r=o=>i?o.toLowerCase():o,s=this.string.substr(this.pos,e.length);return r(s)==r(e)?(t!==!1&&(this.pos+=e.length),!0):null}else{
let r=this.string.slice(this.pos).match(e);return r&&r.index>0?null:(r&&t!==!1&&(this.pos+=r[0].length),r)}}current(){return this.string.slice(this.start,this.pos)}};var wa,oi=new G;function _0(n){return L.define({combine:n?e=>e.concat(n):void 0})}var O0=new G,Je=class{constructor(e,t,i=[],r=""){this.data=e,this.name=r,ye.prototype.hasOwnProperty("tree")||Object.defineProperty(
ye.prototype,"tree",{get(){return mt(this)}}),this.parser=t,this.extension=[li.of(this),ye.languageData.of((s,o,l)=>{let a=Bf(s,o,l),h=a.type.prop(oi);if(!h)return[];let c=s.facet(h),f=a.type.prop(O0);
if(f){let d=a.resolve(o-a.from,l);for(let p of f)if(p.test(d,s)){let m=s.facet(p.facet);return p.type=="replace"?m:m.concat(c)}}return c})].concat(i)}isActiveAt(e,t,i=-1){return Bf(e,t,i).type.prop(oi)==
this.data}findRegions(e){let t=e.facet(li);if(t?.data==this.data)return[{from:0,to:e.doc.length}];if(!t||!t.allowsNesting)return[];let i=[],r=(s,o)=>{if(s.prop(oi)==this.data){i.push({from:o,to:o+s.length});
return}let l=s.prop(G.mounted);if(l){if(l.tree.prop(oi)==this.data){if(l.overlay)for(let a of l.overlay)i.push({from:a.from+o,to:a.to+o});else i.push({from:o,to:o+s.length});return}else if(l.overlay){
let a=i.length;if(r(l.tree,l.overlay[0].from+o),i.length>a)return}}for(let a=0;a<s.children.length;a++){let h=s.children[a];h instanceof ve&&r(h,s.positions[a]+o)}};return r(mt(e),0),i}get allowsNesting(){
return!0}};Je.setState=se.define();function Bf(n,e,t){let i=n.facet(li),r=mt(n).topNode;if(!i||i.allowsNesting)for(let s=r;s;s=s.enter(e,t,xe.ExcludeBuffers|xe.EnterBracketed))s.type.isTop&&(r=s);return r}function mt(n){let e=n.field(Je.state,!1);return e?e.tree:ve.empty}var ka=class{constructor(e){this.doc=e,this.cursorPos=0,this.string="",this.cursor=e.iter()}get length(){return this.doc.length}syncTo(e){return this.string=this.cursor.next(e-this.cursorPos).value,this.
cursorPos=e+this.string.length,this.cursorPos-this.string.length}chunk(e){return this.syncTo(e),this.string}get lineChunks(){return!0}read(e,t){let i=this.cursorPos-this.string.length;return e<i||t>=this.
cursorPos?this.doc.sliceString(e,t):this.string.slice(e-i,t-i)}},er=null,tr=class n{constructor(e,t,i=[],r,s,o,l,a){this.parser=e,this.state=t,this.fragments=i,this.tree=r,this.treeLen=s,this.viewport=
o,this.skipped=l,this.scheduleOn=a,this.parse=null,this.tempSkipped=[]}static create(e,t,i){return new n(e,t,[],ve.empty,0,i,[],null)}startParse(){return this.parser.startParse(new ka(this.state.doc),
this.fragments)}work(e,t){return t!=null&&t>=this.state.doc.length&&(t=void 0),this.tree!=ve.empty&&this.isDone(t??this.state.doc.length)?(this.takeTree(),!0):this.withContext(()=>{var i;if(typeof e==
"number"){let r=Date.now()+e;e=()=>Date.now()>r}for(this.parse||(this.parse=this.startParse()),t!=null&&(this.parse.stoppedAt==null||this.parse.stoppedAt>t)&&t<this.state.doc.length&&this.parse.stopAt(
t);;){let r=this.parse.advance();if(r)if(this.fragments=this.withoutTempSkipped(An.addTree(r,this.fragments,this.parse.stoppedAt!=null)),this.treeLen=(i=this.parse.stoppedAt)!==null&&i!==void 0?i:this.
state.doc.length,this.tree=r,this.parse=null,this.treeLen<(t??this.state.doc.length))this.parse=this.startParse();else return!0;if(e())return!1}})}takeTree(){let e,t;this.parse&&(e=this.parse.parsedPos)>=
this.treeLen&&((this.parse.stoppedAt==null||this.parse.stoppedAt>e)&&this.parse.stopAt(e),this.withContext(()=>{for(;!(t=this.parse.advance()););}),this.treeLen=e,this.tree=t,this.fragments=this.withoutTempSkipped(
An.addTree(this.tree,this.fragments,!0)),this.parse=null)}withContext(e){let t=er;er=this;try{return e()}finally{er=t}}withoutTempSkipped(e){for(let t;t=this.tempSkipped.pop();)e=Ff(e,t.from,t.to);return e}changes(e,t){
let{fragments:i,tree:r,treeLen:s,viewport:o,skipped:l}=this;if(this.takeTree(),!e.empty){let a=[];if(e.iterChangedRanges((h,c,f,d)=>a.push({fromA:h,toA:c,fromB:f,toB:d})),i=An.applyChanges(i,a),r=ve.empty,
s=0,o={from:e.mapPos(o.from,-1),to:e.mapPos(o.to,1)},this.skipped.length){l=[];for(let h of this.skipped){let c=e.mapPos(h.from,1),f=e.mapPos(h.to,-1);c<f&&l.push({from:c,to:f})}}}return new n(this.parser,
t,i,r,s,o,l,this.scheduleOn)}updateViewport(e){if(this.viewport.from==e.from&&this.viewport.to==e.to)return!1;this.viewport=e;let t=this.skipped.length;for(let i=0;i<this.skipped.length;i++){let{from:r,
to:s}=this.skipped[i];r<e.to&&s>e.from&&(this.fragments=Ff(this.fragments,r,s),this.skipped.splice(i--,1))}return this.skipped.length>=t?!1:(this.reset(),!0)}reset(){this.parse&&(this.takeTree(),this.
parse=null)}skipUntilInView(e,t){this.skipped.push({from:e,to:t})}static getSkippingParser(e){return new class extends Ji{createParse(t,i,r){let s=r[0].from,o=r[r.length-1].to;return{parsedPos:s,advance(){
let a=er;if(a){for(let h of r)a.tempSkipped.push(h);e&&(a.scheduleOn=a.scheduleOn?Promise.all([a.scheduleOn,e]):e)}return this.parsedPos=o,new ve(He.none,[],[],o-s)},stoppedAt:null,stopAt(){}}}}}isDone(e){
e=Math.min(e,this.state.doc.length);let t=this.fragments;return this.treeLen>=e&&t.length&&t[0].from==0&&t[0].to>=e}static get(){return er}};function Ff(n,e,t){return An.applyChanges(n,[{fromA:e,toA:t,
fromB:e,toB:t}])}var nr=class n{constructor(e){this.context=e,this.tree=e.tree}apply(e){if(!e.docChanged&&this.tree==this.context.tree)return this;let t=this.context.changes(e.changes,e.state),i=this.
context.treeLen==e.startState.doc.length?void 0:Math.max(e.changes.mapPos(this.context.treeLen),t.viewport.to);return t.work(20,i)||t.takeTree(),new n(t)}static init(e){let t=Math.min(3e3,e.doc.length),
i=tr.create(e.facet(li).parser,e,{from:0,to:t});return i.work(20,t)||i.takeTree(),new n(i)}};Je.state=$e.define({create:nr.init,update(n,e){for(let t of e.effects)if(t.is(Je.setState))return t.value;return e.
startState.facet(li)!=e.state.facet(li)?nr.init(e.state):n.apply(e)}});var jf=n=>{let e=setTimeout(()=>n(),500);return()=>clearTimeout(e)};typeof requestIdleCallback<"u"&&(jf=n=>{let e=-1,t=setTimeout(
()=>{e=requestIdleCallback(n,{timeout:400})},100);return()=>e<0?clearTimeout(t):cancelIdleCallback(e)});var ya=typeof navigator<"u"&&(!((wa=navigator.scheduling)===null||wa===void 0)&&wa.isInputPending)?
()=>navigator.scheduling.isInputPending():null,R0=ze.fromClass(class{constructor(e){this.view=e,this.working=null,this.workScheduled=0,this.chunkEnd=-1,this.chunkBudget=-1,this.work=this.work.bind(this),
this.scheduleWork()}update(e){let t=this.view.state.field(Je.state).context;(t.updateViewport(e.view.viewport)||this.view.viewport.to>t.treeLen)&&this.scheduleWork(),(e.docChanged||e.selectionSet)&&(this.
view.hasFocus&&(this.chunkBudget+=50),this.scheduleWork()),this.checkAsyncSchedule(t)}scheduleWork(){if(this.working)return;let{state:e}=this.view,t=e.field(Je.state);(t.tree!=t.context.tree||!t.context.
isDone(e.doc.length))&&(this.working=jf(this.work))}work(e){this.working=null;let t=Date.now();if(this.chunkEnd<t&&(this.chunkEnd<0||this.view.hasFocus)&&(this.chunkEnd=t+3e4,this.chunkBudget=3e3),this.
chunkBudget<=0)return;let{state:i,viewport:{to:r}}=this.view,s=i.field(Je.state);if(s.tree==s.context.tree&&s.context.isDone(r+1e5))return;let o=Date.now()+Math.min(this.chunkBudget,100,e&&!ya?Math.max(
25,e.timeRemaining()-5):1e9),l=s.context.treeLen<r&&i.doc.length>r+1e3,a=s.context.work(()=>ya&&ya()||Date.now()>o,r+(l?0:1e5));this.chunkBudget-=Date.now()-t,(a||this.chunkBudget<=0)&&(s.context.takeTree(),
this.view.dispatch({effects:Je.setState.of(new nr(s.context))})),this.chunkBudget>0&&!(a&&!l)&&this.scheduleWork(),this.checkAsyncSchedule(s.context)}checkAsyncSchedule(e){e.scheduleOn&&(this.workScheduled++,
e.scheduleOn.then(()=>this.scheduleWork()).catch(t=>Ye(this.view.state,t)).then(()=>this.workScheduled--),e.scheduleOn=null)}destroy(){this.working&&this.working()}isWorking(){return!!(this.working||this.
workScheduled>0)}},{eventHandlers:{focus(){this.scheduleWork()}}}),li=L.define({combine(n){return n.length?n[0]:null},enables:n=>[Je.state,R0,$.contentAttributes.compute([n],e=>{let t=e.facet(n);return t&&
t.name?{"data-language":t.name}:{}})]});var M0=L.define(),Fs=L.define({combine:n=>{if(!n.length)return"  ";let e=n[0];if(!e||/\S/.test(e)||Array.from(e).some(t=>t!=e[0]))throw new Error("Invalid indent unit: "+JSON.stringify(n[0]));return e}});
function ln(n){let e=n.facet(Fs);return e.charCodeAt(0)==9?n.tabSize*e.length:e.length}function rr(n,e){let t="",i=n.tabSize,r=n.facet(Fs)[0];if(r=="	"){for(;e>=i;)t+="	",e-=i;r=" "}for(let s=0;s<e;s++)
t+=r;return t}function Oa(n,e){n instanceof ye&&(n=new _n(n));for(let i of n.state.facet(M0)){let r=i(n,e);if(r!==void 0)return r}let t=mt(n.state);return t.length>=e?N0(n,t,e):null}var _n=class{constructor(e,t={}){this.state=e,this.options=t,this.unit=ln(e)}lineAt(e,t=1){let i=this.state.doc.lineAt(e),{simulateBreak:r,simulateDoubleBreak:s}=this.options;return r!=null&&r>=i.from&&
r<=i.to?s&&r==e?{text:"",from:e}:(t<0?r<e:r<=e)?{text:i.text.slice(r-i.from),from:r}:{text:i.text.slice(0,r-i.from),from:i.from}:i}textAfterPos(e,t=1){if(this.options.simulateDoubleBreak&&e==this.options.
simulateBreak)return"";let{text:i,from:r}=this.lineAt(e,t);return i.slice(e-r,Math.min(i.length,e+100-r))}column(e,t=1){let{text:i,from:r}=this.lineAt(e,t),s=this.countColumn(i,e-r),o=this.options.overrideIndentation?
this.options.overrideIndentation(r):-1;return o>-1&&(s+=o-this.countColumn(i,i.search(/\S|$/))),s}countColumn(e,t=e.length){return yn(e,this.state.tabSize,t)}lineIndent(e,t=1){let{text:i,from:r}=this.
lineAt(e,t),s=this.options.overrideIndentation;if(s){let o=s(r);if(o>-1)return o}return this.countColumn(i,i.search(/\S|$/))}get simulatedBreak(){return this.options.simulateBreak||null}},qf=new G;function N0(n,e,t){
let i=e.resolveStack(t),r=e.resolveInner(t,-1).resolve(t,0).enterUnfinishedNodesBefore(t);if(r!=i.node){let s=[];for(let o=r;o&&!(o.from<i.node.from||o.to>i.node.to||o.from==i.node.from&&o.type==i.node.
type);o=o.parent)s.push(o);for(let o=s.length-1;o>=0;o--)i={node:s[o],next:i}}return zf(i,n,t)}function zf(n,e,t){for(let i=n;i;i=i.next){let r=P0(i.node);if(r)return r(Sa.create(e,t,i))}return 0}function D0(n){
return n.pos==n.options.simulateBreak&&n.options.simulateDoubleBreak}function P0(n){let e=n.type.prop(qf);if(e)return e;let t=n.firstChild,i;if(t&&(i=t.type.prop(G.closedBy))){let r=n.lastChild,s=r&&i.
indexOf(r.name)>-1;return o=>F0(o,!0,1,void 0,s&&!D0(o)?r.from:void 0)}return n.parent==null?L0:null}function L0(){return 0}var Sa=class n extends _n{constructor(e,t,i){super(e.state,e.options),this.base=
e,this.pos=t,this.context=i}get node(){return this.context.node}static create(e,t,i){return new n(e,t,i)}get textAfter(){return this.textAfterPos(this.pos)}get baseIndent(){return this.baseIndentFor(this.
node)}baseIndentFor(e){let t=this.state.doc.lineAt(e.from);for(;;){let i=e.resolve(t.from);for(;i.parent&&i.parent.from==i.from;)i=i.parent;if(I0(i,e))break;t=this.state.doc.lineAt(i.from)}return this.
lineIndent(t.from)}continue(){return zf(this.context.next,this.base,this.pos)}};function I0(n,e){for(let t=e;t;t=t.parent)if(n==t)return!0;return!1}function B0(n){let e=n.node,t=e.childAfter(e.from),i=e.
lastChild;if(!t)return null;let r=n.options.simulateBreak,s=n.state.doc.lineAt(t.from),o=r==null||r<=s.from?s.to:Math.min(s.to,r);for(let l=t.to;;){let a=e.childAfter(l);if(!a||a==i)return null;if(!a.
type.isSkipped){if(a.from>=o)return null;let h=/^ */.exec(s.text.slice(t.to-s.from))[0].length;return{from:t.from,to:t.to+h}}l=a.to}}function F0(n,e,t,i,r){let s=n.textAfter,o=s.match(/^\s*/)[0].length,l=i&&s.slice(o,o+i.length)==i||r==n.pos+o,a=e?B0(n):null;return a?l?n.column(a.from):n.column(a.to):n.baseIndent+(l?0:n.unit*t)}var Ls=class n{constructor(e,t){this.specs=e;let i;function r(l){let a=et.newName();return(i||(i=Object.create(null)))["."+a]=l,a}let s=typeof t.all=="string"?t.all:t.all?r(t.all):void 0,o=t.scope;this.
scope=o instanceof Je?l=>l.prop(oi)==o.data:o?l=>l==o:void 0,this.style=va(e.map(l=>({tag:l.tag,class:l.class||r(Object.assign({},l,{tag:null}))})),{all:s}).style,this.module=i?new et(i):null,this.themeType=
t.themeType}static define(e,t){return new n(e,t||{})}},Ea=L.define(),Uf=L.define({combine(n){return n.length?[n[0]]:null}});function ba(n){let e=n.facet(Ea);return e.length?e:n.facet(Uf)}function Gf(n,e){
let t=[V0],i;return n instanceof Ls&&(n.module&&t.push($.styleModule.of(n.module)),i=n.themeType),e?.fallback?t.push(Uf.of(n)):i?t.push(Ea.computeN([$.darkTheme],r=>r.facet($.darkTheme)==(i=="dark")?[
n]:[])):t.push(Ea.of(n)),t}var Aa=class{constructor(e){this.markCache=Object.create(null),this.tree=mt(e.state),this.decorations=this.buildDeco(e,ba(e.state)),this.decoratedTo=e.viewport.to}update(e){let t=mt(e.state),i=ba(e.state),
r=i!=ba(e.startState),{viewport:s}=e.view,o=e.changes.mapPos(this.decoratedTo,1);t.length<s.to&&!r&&t.type==this.tree.type&&o>=s.to?(this.decorations=this.decorations.map(e.changes),this.decoratedTo=o):
(t!=this.tree||e.viewportChanged||r)&&(this.tree=t,this.decorations=this.buildDeco(e.view,i),this.decoratedTo=s.to)}buildDeco(e,t){if(!t||!this.tree.length)return J.none;let i=new At;for(let{from:r,to:s}of e.
visibleRanges)Pf(this.tree,t,(o,l,a)=>{i.add(o,l,this.markCache[a]||(this.markCache[a]=J.mark({class:a})))},r,s);return i.finish()}},V0=$n.high(ze.fromClass(Aa,{decorations:n=>n.decorations})),vA=Ls.define(
[{tag:D.meta,color:"#404740"},{tag:D.link,textDecoration:"underline"},{tag:D.heading,textDecoration:"underline",fontWeight:"bold"},{tag:D.emphasis,fontStyle:"italic"},{tag:D.strong,fontWeight:"bold"},
{tag:D.strikethrough,textDecoration:"line-through"},{tag:D.keyword,color:"#708"},{tag:[D.atom,D.bool,D.url,D.contentSeparator,D.labelName],color:"#219"},{tag:[D.literal,D.inserted],color:"#164"},{tag:[
D.string,D.deleted],color:"#a11"},{tag:[D.regexp,D.escape,D.special(D.string)],color:"#e40"},{tag:D.definition(D.variableName),color:"#00f"},{tag:D.local(D.variableName),color:"#30a"},{tag:[D.typeName,
D.namespace],color:"#085"},{tag:D.className,color:"#167"},{tag:[D.special(D.variableName),D.macroName],color:"#256"},{tag:D.definition(D.propertyName),color:"#00c"},{tag:D.comment,color:"#940"},{tag:D.
invalid,color:"#f00"}]),H0=$.baseTheme({"&.cm-focused .cm-matchingBracket":{backgroundColor:"#328c8252"},"&.cm-focused .cm-nonmatchingBracket":{backgroundColor:"#bb555544"}}),Kf=1e4,Yf="()[]{}",Xf=L.define(
{combine(n){return Qt(n,{afterCursor:!0,brackets:Yf,maxScanDistance:Kf,renderMatch:j0})}}),W0=J.mark({class:"cm-matchingBracket"}),$0=J.mark({class:"cm-nonmatchingBracket"});function j0(n){let e=[],t=n.
matched?W0:$0;return e.push(t.range(n.start.from,n.start.to)),n.end&&e.push(t.range(n.end.from,n.end.to)),e}function Vf(n){let e=[],t=n.facet(Xf);for(let i of n.selection.ranges){if(!i.empty)continue;
let r=pt(n,i.head,-1,t)||i.head>0&&pt(n,i.head-1,1,t)||t.afterCursor&&(pt(n,i.head,1,t)||i.head<n.doc.length&&pt(n,i.head+1,-1,t));r&&(e=e.concat(t.renderMatch(r,n)))}return J.set(e,!0)}var q0=ze.fromClass(
class{constructor(n){this.paused=!1,this.decorations=Vf(n.state)}update(n){(n.docChanged||n.selectionSet||this.paused)&&(n.view.composing?(this.decorations=this.decorations.map(n.changes),this.paused=
!0):(this.decorations=Vf(n.state),this.paused=!1))}},{decorations:n=>n.decorations}),z0=[q0,H0];function Jf(n={}){return[Xf.of(n),z0]}var U0=new G;function Ta(n,e,t){let i=n.prop(e<0?G.openedBy:G.closedBy);
if(i)return i;if(n.name.length==1){let r=t.indexOf(n.name);if(r>-1&&r%2==(e<0?1:0))return[t[r+e]]}return null}function Ca(n){let e=n.type.prop(U0);return e?e(n.node):n}function pt(n,e,t,i={}){let r=i.
maxScanDistance||Kf,s=i.brackets||Yf,o=mt(n),l=o.resolveInner(e,t);for(let a=l;a;a=a.parent){let h=Ta(a.type,t,s);if(h&&a.from<a.to){let c=Ca(a);if(c&&(t>0?e>=c.from&&e<c.to:e>c.from&&e<=c.to))return G0(
n,e,t,a,c,h,s)}}return K0(n,e,t,o,l.type,r,s)}function G0(n,e,t,i,r,s,o){let l=i.parent,a={from:r.from,to:r.to},h=0,c=l?.cursor();if(c&&(t<0?c.childBefore(i.from):c.childAfter(i.to)))do if(t<0?c.to<=i.
from:c.from>=i.to){if(h==0&&s.indexOf(c.type.name)>-1&&c.from<c.to){let f=Ca(c);return{start:a,end:f?{from:f.from,to:f.to}:void 0,matched:!0}}else if(Ta(c.type,t,o))h++;else if(Ta(c.type,-t,o)){if(h==
0){let f=Ca(c);return{start:a,end:f&&f.from<f.to?{from:f.from,to:f.to}:void 0,matched:!1}}h--}}while(t<0?c.prevSibling():c.nextSibling());return{start:a,matched:!1}}function K0(n,e,t,i,r,s,o){if(t<0?!e:
e==n.doc.length)return null;let l=t<0?n.sliceDoc(e-1,e):n.sliceDoc(e,e+1),a=o.indexOf(l);if(a<0||a%2==0!=t>0)return null;let h={from:t<0?e-1:e,to:t>0?e+1:e},c=n.doc.iterRange(e,t>0?n.doc.length:0),f=0;
for(let d=0;!c.next().done&&d<=s;){let p=c.value;t<0&&(d+=p.length);let m=e+d*t;for(let g=t>0?0:p.length-1,v=t>0?p.length:-1;g!=v;g+=t){let w=o.indexOf(p[g]);if(!(w<0||i.resolveInner(m+g,1).type!=r))if(w%
2==0==t>0)f++;else{if(f==1)return{start:h,end:{from:m+g,to:m+g+1},matched:w>>1==a>>1};f--}}t>0&&(d+=p.length)}return c.done?{start:h,matched:!1}:null}function Y0(n){return{name:n.name||"",token:n.token,
blankLine:n.blankLine||(()=>{}),startState:n.startState||(()=>!0),copyState:n.copyState||X0,indent:n.indent||(()=>null),languageData:n.languageData||{},tokenTable:n.tokenTable||Ma,mergeTokens:n.mergeTokens!==
!1}}function X0(n){if(typeof n!="object")return n;let e={};for(let t in n){let i=n[t];e[t]=i instanceof Array?i.slice():i}return e}var Hf=new WeakMap,Is=class n extends Je{constructor(e){let t=_0(e.languageData),
i=Y0(e),r,s=new class extends Ji{createParse(o,l,a){return new _a(r,o,l,a)}};super(t,s,[],e.name),this.topNode=ew(t,this),r=this,this.streamParser=i,this.stateAfter=new G({perNode:!0}),this.tokenTable=
e.tokenTable?new Bs(i.tokenTable):Z0}static define(e){return new n(e)}getIndent(e){let t,{overrideIndentation:i}=e.options;i&&(t=Hf.get(e.state),t!=null&&t<e.pos-1e4&&(t=void 0));let r=Ra(this,e.node.
tree,e.node.from,e.node.from,t??e.pos),s,o;if(r?(o=r.state,s=r.pos+1):(o=this.streamParser.startState(e.unit),s=e.node.from),e.pos-s>1e4)return null;for(;s<e.pos;){let a=e.state.doc.lineAt(s),h=Math.min(
e.pos,a.to);if(a.length){let c=i?i(a.from):-1,f=new Zi(a.text,e.state.tabSize,e.unit,c<0?void 0:c);for(;f.pos<h-a.from;)Zf(this.streamParser.token,f,o)}else this.streamParser.blankLine(o,e.unit);if(h==
e.pos)break;s=a.to+1}let l=e.lineAt(e.pos);return i&&t==null&&Hf.set(e.state,l.from),this.streamParser.indent(o,/^\s*(.*)/.exec(l.text)[1],e)}get allowsNesting(){return!1}};function Ra(n,e,t,i,r){let s=t>=
i&&t+e.length<=r&&e.prop(n.stateAfter);if(s)return{state:n.streamParser.copyState(s),pos:t+e.length};for(let o=e.children.length-1;o>=0;o--){let l=e.children[o],a=t+e.positions[o],h=l instanceof ve&&a<
r&&Ra(n,l,a,i,r);if(h)return h}return null}function Qf(n,e,t,i,r){if(r&&t<=0&&i>=e.length)return e;!r&&t==0&&e.type==n.topNode&&(r=!0);for(let s=e.children.length-1;s>=0;s--){let o=e.positions[s],l=e.
children[s],a;if(o<i&&l instanceof ve){if(!(a=Qf(n,l,t-o,i-o,r)))break;return r?new ve(e.type,e.children.slice(0,s).concat(a),e.positions.slice(0,s+1),o+a.length):a}}return null}function J0(n,e,t,i,r){
for(let s of e){let o=s.from+(s.openStart?25:0),l=s.to-(s.openEnd?25:0),a=o<=t&&l>t&&Ra(n,s.tree,0-s.offset,t,l),h;if(a&&a.pos<=i&&(h=Qf(n,s.tree,t+s.offset,a.pos+s.offset,!1)))return{state:a.state,tree:h}}
return{state:n.streamParser.startState(r?ln(r):4),tree:ve.empty}}var _a=class{constructor(e,t,i,r){this.lang=e,this.input=t,this.fragments=i,this.ranges=r,this.stoppedAt=null,this.chunks=[],this.chunkPos=
[],this.chunk=[],this.chunkReused=void 0,this.rangeIndex=0,this.to=r[r.length-1].to;let s=tr.get(),o=r[0].from,{state:l,tree:a}=J0(e,i,o,this.to,s?.state);this.state=l,this.parsedPos=this.chunkStart=o+
a.length;for(let h=0;h<a.children.length;h++)this.chunks.push(a.children[h]),this.chunkPos.push(a.positions[h]);s&&this.parsedPos<s.viewport.from-1e5&&r.some(h=>h.from<=s.viewport.from&&h.to>=s.viewport.
from)&&(this.state=this.lang.streamParser.startState(ln(s.state)),s.skipUntilInView(this.parsedPos,s.viewport.from),this.parsedPos=s.viewport.from),this.moveRangeIndex()}advance(){let e=tr.get(),t=this.
stoppedAt==null?this.to:Math.min(this.to,this.stoppedAt),i=Math.min(t,this.chunkStart+512);for(e&&(i=Math.min(i,e.viewport.to));this.parsedPos<i;)this.parseLine(e);return this.chunkStart<this.parsedPos&&
this.finishChunk(),this.parsedPos>=t?this.finish():e&&this.parsedPos>=e.viewport.to?(e.skipUntilInView(this.parsedPos,t),this.finish()):null}stopAt(e){this.stoppedAt=e}lineAfter(e){let t=this.input.chunk(
e);if(this.input.lineChunks)t==`
`&&(t="");else{let i=t.indexOf(`
`);i>-1&&(t=t.slice(0,i))}return e+t.length<=this.to?t:t.slice(0,this.to-e)}nextLine(){let e=this.parsedPos,t=this.lineAfter(e),i=e+t.length;for(let r=this.rangeIndex;;){let s=this.ranges[r].to;if(s>=
i||(t=t.slice(0,s-(i-t.length)),r++,r==this.ranges.length))break;let o=this.ranges[r].from,l=this.lineAfter(o);t+=l,i=o+l.length}return{line:t,end:i}}skipGapsTo(e,t,i){for(;;){let r=this.ranges[this.rangeIndex].
to,s=e+t;if(i>0?r>s:r>=s)break;let o=this.ranges[++this.rangeIndex].from;t+=o-r}return t}moveRangeIndex(){for(;this.ranges[this.rangeIndex].to<this.parsedPos;)this.rangeIndex++}emitToken(e,t,i,r){let s=4;
if(this.ranges.length>1){r=this.skipGapsTo(t,r,1),t+=r;let l=this.chunk.length;r=this.skipGapsTo(i,r,-1),i+=r,s+=this.chunk.length-l}let o=this.chunk.length-4;return this.lang.streamParser.mergeTokens&&
s==4&&o>=0&&this.chunk[o]==e&&this.chunk[o+2]==t?this.chunk[o+2]=i:this.chunk.push(e,t,i,s),r}parseLine(e){let{line:t,end:i}=this.nextLine(),r=0,{streamParser:s}=this.lang,o=new Zi(t,e?e.state.tabSize:
4,e?ln(e.state):2);if(o.eol())s.blankLine(this.state,o.indentUnit);else for(;!o.eol();){let l=Zf(s.token,o,this.state);if(l&&(r=this.emitToken(this.lang.tokenTable.resolve(l),this.parsedPos+o.start,this.
parsedPos+o.pos,r)),o.start>1e4)break}this.parsedPos=i,this.moveRangeIndex(),this.parsedPos<this.to&&this.parsedPos++}finishChunk(){let e=ve.build({buffer:this.chunk,start:this.chunkStart,length:this.
parsedPos-this.chunkStart,nodeSet:Q0,topID:0,maxBufferLength:512,reused:this.chunkReused});e=new ve(e.type,e.children,e.positions,e.length,[[this.lang.stateAfter,this.lang.streamParser.copyState(this.
state)]]),this.chunks.push(e),this.chunkPos.push(this.chunkStart-this.ranges[0].from),this.chunk=[],this.chunkReused=void 0,this.chunkStart=this.parsedPos}finish(){return new ve(this.lang.topNode,this.
chunks,this.chunkPos,this.parsedPos-this.ranges[0].from).balance()}};function Zf(n,e,t){e.start=e.pos;for(let i=0;i<10;i++){let r=n(e,t);if(e.pos>e.start)return r}throw new Error("Stream parser failed\
 to advance stream.")}var Ma=Object.create(null),ir=[He.none],Q0=new Os(ir),Wf=[],$f=Object.create(null),ed=Object.create(null);for(let[n,e]of[["variable","variableName"],["variable-2","variableName.s\
pecial"],["string-2","string.special"],["def","variableName.definition"],["tag","tagName"],["attribute","attributeName"],["type","typeName"],["builtin","variableName.standard"],["qualifier","modifier"],
["error","invalid"],["header","heading"],["property","propertyName"]])ed[n]=td(Ma,e);var Bs=class{constructor(e){this.extra=e,this.table=Object.assign(Object.create(null),ed)}resolve(e){return e?this.
table[e]||(this.table[e]=td(this.extra,e)):0}},Z0=new Bs(Ma);function xa(n,e){Wf.indexOf(n)>-1||(Wf.push(n),console.warn(e))}function td(n,e){let t=[];for(let l of e.split(" ")){let a=[];for(let h of l.
split(".")){let c=n[h]||D[h];c?typeof c=="function"?a.length?a=a.map(c):xa(h,`Modifier ${h} used at start of tag`):a.length?xa(h,`Tag ${h} used as modifier`):a=Array.isArray(c)?c:[c]:xa(h,`Unknown hig\
hlighting tag ${h}`)}for(let h of a)t.push(h)}if(!t.length)return 0;let i=e.replace(/ /g,"_"),r=i+" "+t.map(l=>l.id),s=$f[r];if(s)return s.id;let o=$f[r]=He.define({id:ir.length,name:i,props:[Nf({[i]:t})]});
return ir.push(o),o.id}function ew(n,e){let t=He.define({id:ir.length,name:"Document",props:[oi.add(()=>n),qf.add(()=>i=>e.getIndent(i))],top:!0});return ir.push(t),t}var wA={rtl:J.mark({class:"cm-iso",inclusive:!0,attributes:{dir:"rtl"},bidiIsolate:pe.RTL}),ltr:J.mark({class:"cm-iso",inclusive:!0,attributes:{dir:"ltr"},bidiIsolate:pe.LTR}),auto:J.mark({class:"cm-i\
so",inclusive:!0,attributes:{dir:"auto"},bidiIsolate:null})};var tw=n=>{let{state:e}=n,t=e.doc.lineAt(e.selection.main.from),i=Fa(n.state,t.from);return i.line?nw(n):i.block?rw(n):!1};function Ba(n,e){return({state:t,dispatch:i})=>{if(t.readOnly)return!1;let r=n(
e,t);return r?(i(t.update(r)),!0):!1}}var nw=Ba(lw,0);var iw=Ba(cd,0);var rw=Ba((n,e)=>cd(n,e,ow(e)),0);function Fa(n,e){let t=n.languageDataAt("commentTokens",e,1);return t.length?t[0]:{}}var sr=50;function sw(n,{open:e,close:t},i,r){let s=n.sliceDoc(i-sr,i),o=n.sliceDoc(
r,r+sr),l=/\s*$/.exec(s)[0].length,a=/^\s*/.exec(o)[0].length,h=s.length-l;if(s.slice(h-e.length,h)==e&&o.slice(a,a+t.length)==t)return{open:{pos:i-l,margin:l&&1},close:{pos:r+a,margin:a&&1}};let c,f;
r-i<=2*sr?c=f=n.sliceDoc(i,r):(c=n.sliceDoc(i,i+sr),f=n.sliceDoc(r-sr,r));let d=/^\s*/.exec(c)[0].length,p=/\s*$/.exec(f)[0].length,m=f.length-p-t.length;return c.slice(d,d+e.length)==e&&f.slice(m,m+t.
length)==t?{open:{pos:i+d+e.length,margin:/\s/.test(c.charAt(d+e.length))?1:0},close:{pos:r-p-t.length,margin:/\s/.test(f.charAt(m-1))?1:0}}:null}function ow(n){let e=[];for(let t of n.selection.ranges){
let i=n.doc.lineAt(t.from),r=t.to<=i.to?i:n.doc.lineAt(t.to);r.from>i.from&&r.from==t.to&&(r=t.to==i.to+1?i:n.doc.lineAt(t.to-1));let s=e.length-1;s>=0&&e[s].to>i.from?e[s].to=r.to:e.push({from:i.from+
/^\s*/.exec(i.text)[0].length,to:r.to})}return e}function cd(n,e,t=e.selection.ranges){let i=t.map(s=>Fa(e,s.from).block);if(!i.every(s=>s))return null;let r=t.map((s,o)=>sw(e,i[o],s.from,s.to));if(n!=
2&&!r.every(s=>s))return{changes:e.changes(t.map((s,o)=>r[o]?[]:[{from:s.from,insert:i[o].open+" "},{from:s.to,insert:" "+i[o].close}]))};if(n!=1&&r.some(s=>s)){let s=[];for(let o=0,l;o<r.length;o++)if(l=
r[o]){let a=i[o],{open:h,close:c}=l;s.push({from:h.pos-a.open.length,to:h.pos+h.margin},{from:c.pos-c.margin,to:c.pos+a.close.length})}return{changes:s}}return null}function lw(n,e,t=e.selection.ranges){
let i=[],r=-1;e:for(let{from:s,to:o}of t){let l=i.length,a=1e9,h;for(let c=s;c<=o;){let f=e.doc.lineAt(c);if(h==null&&(h=Fa(e,f.from).line,!h))continue e;if(f.from>r&&(s==o||o>f.from)){r=f.from;let d=/^\s*/.
exec(f.text)[0].length,p=d==f.length,m=f.text.slice(d,d+h.length)==h?d:-1;d<f.text.length&&d<a&&(a=d),i.push({line:f,comment:m,token:h,indent:d,empty:p,single:!1})}c=f.to+1}if(a<1e9)for(let c=l;c<i.length;c++)
i[c].indent<i[c].line.text.length&&(i[c].indent=a);i.length==l+1&&(i[l].single=!0)}if(n!=2&&i.some(s=>s.comment<0&&(!s.empty||s.single))){let s=[];for(let{line:l,token:a,indent:h,empty:c,single:f}of i)
(f||!c)&&s.push({from:l.from+h,insert:a+" "});let o=e.changes(s);return{changes:o,selection:e.selection.map(o,1)}}else if(n!=1&&i.some(s=>s.comment>=0)){let s=[];for(let{line:o,comment:l,token:a}of i)
if(l>=0){let h=o.from+l,c=h+a.length;o.text[c-o.from]==" "&&c++,s.push({from:h,to:c})}return{changes:s}}return null}var Da=Ze.define(),aw=Ze.define(),hw=L.define(),ud=L.define({combine(n){return Qt(n,
{minDepth:100,newGroupDelay:500,joinToEvent:(e,t)=>t},{minDepth:Math.max,newGroupDelay:Math.min,joinToEvent:(e,t)=>(i,r)=>e(i,r)||t(i,r)})}}),fd=$e.define({create(){return On.empty},update(n,e){let t=e.
state.facet(ud),i=e.annotation(Da);if(i){let a=gt.fromTransaction(e,i.selection),h=i.side,c=h==0?n.undone:n.done;return a?c=Hs(c,c.length,t.minDepth,a):c=gd(c,e.startState.selection),new On(h==0?i.rest:
c,h==0?c:i.rest)}let r=e.annotation(aw);if((r=="full"||r=="before")&&(n=n.isolate()),e.annotation(Te.addToHistory)===!1)return e.changes.empty?n:n.addMapping(e.changes.desc);let s=gt.fromTransaction(e),
o=e.annotation(Te.time),l=e.annotation(Te.userEvent);return s?n=n.addChanges(s,o,l,t,e):e.selection&&(n=n.addSelection(e.startState.selection,o,l,t.newGroupDelay)),(r=="full"||r=="after")&&(n=n.isolate()),
n},toJSON(n){return{done:n.done.map(e=>e.toJSON()),undone:n.undone.map(e=>e.toJSON())}},fromJSON(n){return new On(n.done.map(gt.fromJSON),n.undone.map(gt.fromJSON))}});function dd(n={}){return[fd,ud.of(
n),$.domEventHandlers({beforeinput(e,t){let i=e.inputType=="historyUndo"?pd:e.inputType=="historyRedo"?Pa:null;return i?(e.preventDefault(),i(t)):!1}})]}function Ws(n,e){return function({state:t,dispatch:i}){if(!e&&t.readOnly)return!1;let r=t.field(fd,!1);if(!r)return!1;let s=r.pop(n,t,e);return s?(i(s),!0):!1}}var pd=Ws(0,!1),Pa=Ws(1,!1),cw=Ws(0,!0),
uw=Ws(1,!0);var gt=class n{constructor(e,t,i,r,s){this.changes=e,this.effects=t,this.mapped=i,this.startSelection=r,this.selectionsAfter=s}setSelAfter(e){return new n(this.changes,this.effects,this.mapped,this.startSelection,
e)}toJSON(){var e,t,i;return{changes:(e=this.changes)===null||e===void 0?void 0:e.toJSON(),mapped:(t=this.mapped)===null||t===void 0?void 0:t.toJSON(),startSelection:(i=this.startSelection)===null||i===
void 0?void 0:i.toJSON(),selectionsAfter:this.selectionsAfter.map(r=>r.toJSON())}}static fromJSON(e){return new n(e.changes&&Fe.fromJSON(e.changes),[],e.mapped&&Bt.fromJSON(e.mapped),e.startSelection&&
R.fromJSON(e.startSelection),e.selectionsAfter.map(R.fromJSON))}static fromTransaction(e,t){let i=rt;for(let r of e.startState.facet(hw)){let s=r(e);s.length&&(i=i.concat(s))}return!i.length&&e.changes.
empty?null:new n(e.changes.invert(e.startState.doc),i,void 0,t||e.startState.selection,rt)}static selection(e){return new n(void 0,rt,void 0,void 0,e)}};function Hs(n,e,t,i){let r=e+1>t+20?e-t-1:0,s=n.
slice(r,e);return s.push(i),s}function fw(n,e){let t=[],i=!1;return n.iterChangedRanges((r,s)=>t.push(r,s)),e.iterChangedRanges((r,s,o,l)=>{for(let a=0;a<t.length;){let h=t[a++],c=t[a++];l>=h&&o<=c&&(i=
!0)}}),i}function dw(n,e){return n.ranges.length==e.ranges.length&&n.ranges.filter((t,i)=>t.empty!=e.ranges[i].empty).length===0}function md(n,e){return n.length?e.length?n.concat(e):n:e}var rt=[],pw=200;
function gd(n,e){if(n.length){let t=n[n.length-1],i=t.selectionsAfter.slice(Math.max(0,t.selectionsAfter.length-pw));return i.length&&i[i.length-1].eq(e)?n:(i.push(e),Hs(n,n.length-1,1e9,t.setSelAfter(
i)))}else return[gt.selection([e])]}function mw(n){let e=n[n.length-1],t=n.slice();return t[n.length-1]=e.setSelAfter(e.selectionsAfter.slice(0,e.selectionsAfter.length-1)),t}function Na(n,e){if(!n.length)
return n;let t=n.length,i=rt;for(;t;){let r=gw(n[t-1],e,i);if(r.changes&&!r.changes.empty||r.effects.length){let s=n.slice(0,t);return s[t-1]=r,s}else e=r.mapped,t--,i=r.selectionsAfter}return i.length?
[gt.selection(i)]:rt}function gw(n,e,t){let i=md(n.selectionsAfter.length?n.selectionsAfter.map(l=>l.map(e)):rt,t);if(!n.changes)return gt.selection(i);let r=n.changes.map(e),s=e.mapDesc(n.changes,!0),
o=n.mapped?n.mapped.composeDesc(s):s;return new gt(r,se.mapEffects(n.effects,e),o,n.startSelection.map(s),i)}var vw=/^(input\.type|delete)($|\.)/,On=class n{constructor(e,t,i=0,r=void 0){this.done=e,this.
undone=t,this.prevTime=i,this.prevUserEvent=r}isolate(){return this.prevTime?new n(this.done,this.undone):this}addChanges(e,t,i,r,s){let o=this.done,l=o[o.length-1];return l&&l.changes&&!l.changes.empty&&
e.changes&&(!i||vw.test(i))&&(!l.selectionsAfter.length&&t-this.prevTime<r.newGroupDelay&&r.joinToEvent(s,fw(l.changes,e.changes))||i=="input.type.compose")?o=Hs(o,o.length-1,r.minDepth,new gt(e.changes.
compose(l.changes),md(se.mapEffects(e.effects,l.changes),l.effects),l.mapped,l.startSelection,rt)):o=Hs(o,o.length,r.minDepth,e),new n(o,rt,t,i)}addSelection(e,t,i,r){let s=this.done.length?this.done[this.
done.length-1].selectionsAfter:rt;return s.length>0&&t-this.prevTime<r&&i==this.prevUserEvent&&i&&/^select($|\.)/.test(i)&&dw(s[s.length-1],e)?this:new n(gd(this.done,e),this.undone,t,i)}addMapping(e){
return new n(Na(this.done,e),Na(this.undone,e),this.prevTime,this.prevUserEvent)}pop(e,t,i){let r=e==0?this.done:this.undone;if(r.length==0)return null;let s=r[r.length-1],o=s.selectionsAfter[0]||(s.startSelection?
s.startSelection.map(s.changes.invertedDesc,1):t.selection);if(i&&s.selectionsAfter.length)return t.update({selection:s.selectionsAfter[s.selectionsAfter.length-1],annotations:Da.of({side:e,rest:mw(r),
selection:o}),userEvent:e==0?"select.undo":"select.redo",scrollIntoView:!0});if(s.changes){let l=r.length==1?rt:r.slice(0,r.length-1);return s.mapped&&(l=Na(l,s.mapped)),t.update({changes:s.changes,selection:s.
startSelection,effects:s.effects,annotations:Da.of({side:e,rest:l,selection:o}),filter:!1,userEvent:e==0?"undo":"redo",scrollIntoView:!0})}else return null}};On.empty=new On(rt,rt);var vd=[{key:"Mod-z",
run:pd,preventDefault:!0},{key:"Mod-y",mac:"Mod-Shift-z",run:Pa,preventDefault:!0},{linux:"Ctrl-Shift-z",run:Pa,preventDefault:!0},{key:"Mod-u",run:cw,preventDefault:!0},{key:"Alt-u",mac:"Mod-Shift-u",
run:uw,preventDefault:!0}];function ai(n,e){return R.create(n.ranges.map(e),n.mainIndex)}function vt(n,e){return n.update({selection:e,scrollIntoView:!0,userEvent:"select"})}function wt({state:n,dispatch:e},t){
let i=ai(n.selection,t);return i.eq(n.selection,!0)?!1:(e(vt(n,i)),!0)}function $s(n,e){return R.cursor(e?n.to:n.from)}function wd(n,e){return wt(n,t=>t.empty?n.moveByChar(t,e):$s(t,e))}function Ne(n){
return n.textDirectionAt(n.state.selection.main.head)==pe.LTR}var yd=n=>wd(n,!Ne(n)),bd=n=>wd(n,Ne(n));function xd(n,e){return wt(n,t=>t.empty?n.moveByGroup(t,e):$s(t,e))}var ww=n=>xd(n,!Ne(n)),yw=n=>xd(n,Ne(n));var _A=typeof Intl<"u"&&Intl.Segmenter?new Intl.Segmenter(void 0,{granularity:"word"}):null;function bw(n,e,t){if(e.type.prop(t))return!0;let i=e.to-e.from;return i&&(i>2||/[^\s,.;:]/.test(n.sliceDoc(e.from,e.to)))||e.firstChild}function js(n,e,t){let i=mt(n).resolveInner(e.head),r=t?G.closedBy:
G.openedBy;for(let a=e.head;;){let h=t?i.childAfter(a):i.childBefore(a);if(!h)break;bw(n,h,r)?i=h:a=t?h.to:h.from}let s=i.type.prop(r),o,l;return s&&(o=t?pt(n,i.from,1):pt(n,i.to,-1))&&o.matched?l=t?o.
end.to:o.end.from:l=t?i.to:i.from,R.cursor(l,t?-1:1)}var xw=n=>wt(n,e=>js(n.state,e,!Ne(n))),kw=n=>wt(n,e=>js(n.state,e,Ne(n)));function kd(n,e){return wt(n,t=>{if(!t.empty)return $s(t,e);let i=n.moveVertically(
t,e);return i.head!=t.head?i:n.moveToLineBoundary(t,e)})}var Sd=n=>kd(n,!1),Ed=n=>kd(n,!0);function Ad(n){let e=n.scrollDOM.clientHeight<n.scrollDOM.scrollHeight-2,t=0,i=0,r;if(e){for(let s of n.state.
facet($.scrollMargins)){let o=s(n);o?.top&&(t=Math.max(o?.top,t)),o?.bottom&&(i=Math.max(o?.bottom,i))}r=n.scrollDOM.clientHeight-t-i}else r=(n.dom.ownerDocument.defaultView||window).innerHeight;return{
marginTop:t,marginBottom:i,selfScroll:e,height:Math.max(n.defaultLineHeight,r-5)}}function Td(n,e){let t=Ad(n),{state:i}=n,r=ai(i.selection,o=>o.empty?n.moveVertically(o,e,t.height):$s(o,e));if(r.eq(i.
selection))return!1;let s;if(t.selfScroll){let o=n.coordsAtPos(i.selection.main.head),l=n.scrollDOM.getBoundingClientRect(),a=l.top+t.marginTop,h=l.bottom-t.marginBottom;o&&o.top>a&&o.bottom<h&&(s=$.scrollIntoView(
r.main.head,{y:"start",yMargin:o.top-a}))}return n.dispatch(vt(i,r),{effects:s}),!0}var nd=n=>Td(n,!1),La=n=>Td(n,!0);function an(n,e,t){let i=n.lineBlockAt(e.head),r=n.moveToLineBoundary(e,t);if(r.head==
e.head&&r.head!=(t?i.to:i.from)&&(r=n.moveToLineBoundary(e,t,!1)),!t&&r.head==i.from&&i.length){let s=/^\s*/.exec(n.state.sliceDoc(i.from,Math.min(i.from+100,i.to)))[0].length;s&&e.head!=i.from+s&&(r=
R.cursor(i.from+s))}return r}var Sw=n=>wt(n,e=>an(n,e,!0)),Ew=n=>wt(n,e=>an(n,e,!1)),Aw=n=>wt(n,e=>an(n,e,!Ne(n))),Tw=n=>wt(n,e=>an(n,e,Ne(n))),Cw=n=>wt(n,e=>n.moveToLineBoundary(e,!1,!1)),_w=n=>wt(n,
e=>n.moveToLineBoundary(e,!0,!1));function Ow(n,e,t){let i=!1,r=ai(n.selection,s=>{let o=pt(n,s.head,-1)||pt(n,s.head,1)||s.head>0&&pt(n,s.head-1,1)||s.head<n.doc.length&&pt(n,s.head+1,-1);if(!o||!o.end)
return s;i=!0;let l=o.start.from==s.head?o.end.to:o.end.from;return t?R.range(s.anchor,l):R.cursor(l)});return i?(e(vt(n,r)),!0):!1}var Rw=({state:n,dispatch:e})=>Ow(n,e,!1);function st(n,e,t){let i=ai(n.state.selection,r=>{r.undirectional&&r.head>=r.anchor!=e&&(r=R.range(r.head,r.anchor));let s=t(r);return R.range(r.anchor,s.head,s.goalColumn,s.bidiLevel||void 0,s.assoc)});
return i.eq(n.state.selection)?!1:(n.dispatch(vt(n.state,i)),!0)}function Cd(n,e){return st(n,e,t=>n.moveByChar(t,e))}var _d=n=>Cd(n,!Ne(n)),Od=n=>Cd(n,Ne(n));function Rd(n,e){return st(n,e,t=>n.moveByGroup(t,e))}var Mw=n=>Rd(n,!Ne(n)),Nw=n=>Rd(n,Ne(n));var Dw=n=>{let e=!Ne(n);return st(n,e,t=>js(n.state,t,e))},Pw=n=>{let e=Ne(n);return st(n,e,t=>js(n.state,t,e))};function Md(n,e){return st(n,e,t=>n.moveVertically(t,e))}var Nd=n=>Md(n,!1),Dd=n=>Md(n,
!0);function Pd(n,e){return st(n,e,t=>n.moveVertically(t,e,Ad(n).height))}var id=n=>Pd(n,!1),rd=n=>Pd(n,!0),Lw=n=>st(n,!0,e=>an(n,e,!0)),Iw=n=>st(n,!1,e=>an(n,e,!1)),Bw=n=>{let e=!Ne(n);return st(n,e,
t=>an(n,t,e))},Fw=n=>{let e=Ne(n);return st(n,e,t=>an(n,t,e))},Vw=n=>st(n,!1,e=>R.cursor(n.lineBlockAt(e.head).from)),Hw=n=>st(n,!0,e=>R.cursor(n.lineBlockAt(e.head).to)),sd=({state:n,dispatch:e})=>(e(
vt(n,{anchor:0})),!0),od=({state:n,dispatch:e})=>(e(vt(n,{anchor:n.doc.length})),!0),ld=({state:n,dispatch:e})=>(e(vt(n,{anchor:n.selection.main.anchor,head:0})),!0),ad=({state:n,dispatch:e})=>(e(vt(n,
{anchor:n.selection.main.anchor,head:n.doc.length})),!0),Ww=({state:n,dispatch:e})=>(e(n.update({selection:{anchor:0,head:n.doc.length},userEvent:"select"})),!0),$w=({state:n,dispatch:e})=>{let t=qs(n).
map(({from:i,to:r})=>R.undirectionalRange(i,Math.min(r+1,n.doc.length)));return e(n.update({selection:R.create(t),userEvent:"select"})),!0},jw=({state:n,dispatch:e})=>{let t=ai(n.selection,i=>{let r=mt(
n),s=r.resolveStack(i.from,1);if(i.empty){let o=r.resolveStack(i.from,-1);o.node.from>=s.node.from&&o.node.to<=s.node.to&&(s=o)}for(let o=s;o;o=o.next){let{node:l}=o;if((l.from<i.from&&l.to>=i.to||l.to>
i.to&&l.from<=i.from)&&o.next)return R.undirectionalRange(l.from,l.to)}return i});return t.eq(n.selection)?!1:(e(vt(n,t)),!0)};function Ld(n,e){let{state:t}=n,i=t.selection,r=t.selection.ranges.slice();
for(let s of t.selection.ranges){let o=t.doc.lineAt(s.head);if(e?o.to<n.state.doc.length:o.from>0)for(let l=s;;){let a=n.moveVertically(l,e);if(a.head<o.from||a.head>o.to){r.some(h=>h.head==a.head)||r.
push(a);break}else{if(a.head==l.head)break;l=a}}}return r.length==i.ranges.length?!1:(n.dispatch(vt(t,R.create(r,r.length-1))),!0)}var qw=n=>Ld(n,!1),zw=n=>Ld(n,!0),Uw=({state:n,dispatch:e})=>{let t=n.
selection,i=null;return t.ranges.length>1?i=R.create([t.main]):t.main.empty||(i=R.create([R.cursor(t.main.head)])),i?(e(vt(n,i)),!0):!1};function or(n,e){if(n.state.readOnly)return!1;let t="delete.sel\
ection",{state:i}=n,r=i.changeByRange(s=>{let{from:o,to:l}=s;if(o==l){let a=e(s);a<o?(t="delete.backward",a=Vs(n,a,!1)):a>o&&(t="delete.forward",a=Vs(n,a,!0)),o=Math.min(o,a),l=Math.max(l,a)}else o=Vs(
n,o,!1),l=Vs(n,l,!0);return o==l?{range:s}:{changes:{from:o,to:l},range:R.cursor(o,o<s.head?-1:1)}});return r.changes.empty?!1:(n.dispatch(i.update(r,{scrollIntoView:!0,userEvent:t,effects:t=="delete.\
selection"?$.announce.of(i.phrase("Selection deleted")):void 0})),!0)}function Vs(n,e,t){if(n instanceof $)for(let i of n.state.facet($.atomicRanges).map(r=>r(n)))i.between(e,e,(r,s)=>{r<e&&s>e&&(e=t?
s:r)});return e}var Id=(n,e,t)=>or(n,i=>{let r=i.from,{state:s}=n,o=s.doc.lineAt(r),l,a;if(t&&!e&&r>o.from&&r<o.from+200&&!/[^ \t]/.test(l=o.text.slice(0,r-o.from))){if(l[l.length-1]=="	")return r-1;let h=yn(
l,s.tabSize),c=h%ln(s)||ln(s);for(let f=0;f<c&&l[l.length-1-f]==" ";f++)r--;a=r}else a=Ce(o.text,r-o.from,e,e)+o.from,a==r&&o.number!=(e?s.doc.lines:1)?a+=e?1:-1:!e&&/[\ufe00-\ufe0f]/.test(o.text.slice(
a-o.from,r-o.from))&&(a=Ce(o.text,a-o.from,!1,!1)+o.from);return a}),Ia=n=>Id(n,!1,!0);var Bd=n=>Id(n,!0,!1),Fd=(n,e)=>or(n,t=>{let i=t.head,{state:r}=n,s=r.doc.lineAt(i),o=r.charCategorizer(i);for(let l=null;;){if(i==(e?s.to:s.from)){i==t.head&&s.number!=(e?r.doc.lines:1)&&(i+=e?1:-1);
break}let a=Ce(s.text,i-s.from,e)+s.from,h=s.text.slice(Math.min(i,a)-s.from,Math.max(i,a)-s.from),c=o(h);if(l!=null&&c!=l)break;(h!=" "||i!=t.head)&&(l=c),i=a}return i}),Vd=n=>Fd(n,!1),Gw=n=>Fd(n,!0);var Kw=n=>or(n,e=>{let t=n.lineBlockAt(e.head).to;return e.head<t?t:Math.min(n.state.doc.length,e.head+1)});var Yw=n=>or(n,e=>{let t=n.moveToLineBoundary(e,!1).head;return e.head>t?t:Math.max(0,e.head-1)}),Xw=n=>or(n,e=>{let t=n.moveToLineBoundary(e,!0).head;return e.head<t?t:Math.min(n.state.doc.length,e.head+
1)});var Jw=({state:n,dispatch:e})=>{if(n.readOnly)return!1;let t=n.changeByRange(i=>({changes:{from:i.from,to:i.to,insert:Z.of(["",""])},range:R.cursor(i.from)}));return e(n.update(t,{scrollIntoView:!0,userEvent:"\
input"})),!0},Qw=({state:n,dispatch:e})=>{if(n.readOnly)return!1;let t=n.changeByRange(i=>{if(!i.empty||i.from==0||i.from==n.doc.length)return{range:i};let r=i.from,s=n.doc.lineAt(r),o=r==s.from?r-1:Ce(
s.text,r-s.from,!1)+s.from,l=r==s.to?r+1:Ce(s.text,r-s.from,!0)+s.from;return{changes:{from:o,to:l,insert:n.doc.slice(r,l).append(n.doc.slice(o,r))},range:R.cursor(l)}});return t.changes.empty?!1:(e(n.
update(t,{scrollIntoView:!0,userEvent:"move.character"})),!0)};function qs(n){let e=[],t=-1;for(let i of n.selection.ranges){let r=n.doc.lineAt(i.from),s=n.doc.lineAt(i.to);if(!i.empty&&i.to==s.from&&
(s=n.doc.lineAt(i.to-1)),t>=r.number){let o=e[e.length-1];o.to=s.to,o.ranges.push(i)}else e.push({from:r.from,to:s.to,ranges:[i]});t=s.number+1}return e}function Hd(n,e,t){if(n.readOnly)return!1;let i=[],
r=[];for(let s of qs(n)){if(t?s.to==n.doc.length:s.from==0)continue;let o=n.doc.lineAt(t?s.to+1:s.from-1),l=o.length+1;if(t){i.push({from:s.to,to:o.to},{from:s.from,insert:o.text+n.lineBreak});for(let a of s.
ranges)r.push(R.range(Math.min(n.doc.length,a.anchor+l),Math.min(n.doc.length,a.head+l)))}else{i.push({from:o.from,to:s.from},{from:s.to,insert:n.lineBreak+o.text});for(let a of s.ranges)r.push(R.range(
a.anchor-l,a.head-l))}}return i.length?(e(n.update({changes:i,scrollIntoView:!0,selection:R.create(r,n.selection.mainIndex),userEvent:"move.line"})),!0):!1}var Zw=({state:n,dispatch:e})=>Hd(n,e,!1),ey=({
state:n,dispatch:e})=>Hd(n,e,!0);function Wd(n,e,t){if(n.readOnly)return!1;let i=[];for(let s of qs(n))t?i.push({from:s.from,insert:n.doc.slice(s.from,s.to)+n.lineBreak}):i.push({from:s.to,insert:n.lineBreak+
n.doc.slice(s.from,s.to)});let r=n.changes(i);return e(n.update({changes:r,selection:n.selection.map(r,t?1:-1),scrollIntoView:!0,userEvent:"input.copyline"})),!0}var ty=({state:n,dispatch:e})=>Wd(n,e,
!1),ny=({state:n,dispatch:e})=>Wd(n,e,!0),iy=n=>{if(n.state.readOnly)return!1;let{state:e}=n,t=e.changes(qs(e).map(({from:r,to:s})=>(r>0?r--:s<e.doc.length&&s++,{from:r,to:s}))),i=ai(e.selection,r=>{let s;
if(n.lineWrapping){let o=n.lineBlockAt(r.head),l=n.coordsAtPos(r.head,r.assoc||1);l&&(s=o.bottom+n.documentTop-l.bottom+n.defaultLineHeight/2)}return n.moveVertically(r,!0,s)}).map(t);return n.dispatch(
{changes:t,selection:i,scrollIntoView:!0,userEvent:"delete.line"}),!0};function ry(n,e){if(/\(\)|\[\]|\{\}/.test(n.sliceDoc(e-1,e+1)))return{from:e,to:e};let t=mt(n).resolveInner(e),i=t.childBefore(e),r=t.childAfter(e),s;return i&&r&&i.to<=e&&r.from>=e&&(s=i.type.prop(G.
closedBy))&&s.indexOf(r.name)>-1&&n.doc.lineAt(i.to).from==n.doc.lineAt(r.from).from&&!/\S/.test(n.sliceDoc(i.to,r.from))?{from:i.to,to:r.from}:null}var hd=$d(!1),sy=$d(!0);function $d(n){return({state:e,
dispatch:t})=>{if(e.readOnly)return!1;let i=e.changeByRange(r=>{let{from:s,to:o}=r,l=e.doc.lineAt(s),a=!n&&s==o&&ry(e,s);n&&(s=o=(o<=l.to?l:e.doc.lineAt(o)).to);let h=new _n(e,{simulateBreak:s,simulateDoubleBreak:!!a}),
c=Oa(h,s);for(c==null&&(c=yn(/^\s*/.exec(e.doc.lineAt(s).text)[0],e.tabSize));o<l.to&&/\s/.test(l.text[o-l.from]);)o++;a?{from:s,to:o}=a:s>l.from&&s<l.from+100&&!/\S/.test(l.text.slice(0,s))&&(s=l.from);
let f=["",rr(e,c)];return a&&f.push(rr(e,h.lineIndent(l.from,-1))),{changes:{from:s,to:o,insert:Z.of(f)},range:R.cursor(s+1+f[1].length)}});return t(e.update(i,{scrollIntoView:!0,userEvent:"input"})),
!0}}function Va(n,e){let t=-1;return n.changeByRange(i=>{let r=[];for(let o=i.from;o<=i.to;){let l=n.doc.lineAt(o);l.number>t&&(i.empty||i.to>l.from)&&(e(l,r,i),t=l.number),o=l.to+1}let s=n.changes(r);
return{changes:r,range:R.range(s.mapPos(i.anchor,1),s.mapPos(i.head,1))}})}var oy=({state:n,dispatch:e})=>{if(n.readOnly)return!1;let t=Object.create(null),i=new _n(n,{overrideIndentation:s=>{let o=t[s];
return o??-1}}),r=Va(n,(s,o,l)=>{let a=Oa(i,s.from);if(a==null)return;/\S/.test(s.text)||(a=0);let h=/^\s*/.exec(s.text)[0],c=rr(n,a);(h!=c||l.from<s.from+h.length)&&(t[s.from]=a,o.push({from:s.from,to:s.
from+h.length,insert:c}))});return r.changes.empty||e(n.update(r,{userEvent:"indent"})),!0},ly=({state:n,dispatch:e})=>n.readOnly?!1:(e(n.update(Va(n,(t,i)=>{i.push({from:t.from,insert:n.facet(Fs)})}),
{userEvent:"input.indent"})),!0),ay=({state:n,dispatch:e})=>n.readOnly?!1:(e(n.update(Va(n,(t,i)=>{let r=/^\s*/.exec(t.text)[0];if(!r)return;let s=yn(r,n.tabSize),o=0,l=rr(n,Math.max(0,s-ln(n)));for(;o<
r.length&&o<l.length&&r.charCodeAt(o)==l.charCodeAt(o);)o++;i.push({from:t.from+o,to:t.from+r.length,insert:l.slice(o)})}),{userEvent:"delete.dedent"})),!0),hy=n=>(n.setTabFocusMode(),!0);var cy=[{key:"Ctrl-b",run:yd,shift:_d,preventDefault:!0},{key:"Ctrl-f",run:bd,shift:Od},{key:"Ctrl-p",run:Sd,shift:Nd},{key:"Ctrl-n",run:Ed,shift:Dd},{key:"Ctrl-a",run:Cw,shift:Vw},{key:"Ctrl-e",run:_w,
shift:Hw},{key:"Ctrl-d",run:Bd},{key:"Ctrl-h",run:Ia},{key:"Ctrl-k",run:Kw},{key:"Ctrl-Alt-h",run:Vd},{key:"Ctrl-o",run:Jw},{key:"Ctrl-t",run:Qw},{key:"Ctrl-v",run:La}],uy=[{key:"ArrowLeft",run:yd,shift:_d,
preventDefault:!0},{key:"Mod-ArrowLeft",mac:"Alt-ArrowLeft",run:ww,shift:Mw,preventDefault:!0},{mac:"Cmd-ArrowLeft",run:Aw,shift:Bw,preventDefault:!0},{key:"ArrowRight",run:bd,shift:Od,preventDefault:!0},
{key:"Mod-ArrowRight",mac:"Alt-ArrowRight",run:yw,shift:Nw,preventDefault:!0},{mac:"Cmd-ArrowRight",run:Tw,shift:Fw,preventDefault:!0},{key:"ArrowUp",run:Sd,shift:Nd,preventDefault:!0},{mac:"Cmd-Arrow\
Up",run:sd,shift:ld},{mac:"Ctrl-ArrowUp",run:nd,shift:id},{key:"ArrowDown",run:Ed,shift:Dd,preventDefault:!0},{mac:"Cmd-ArrowDown",run:od,shift:ad},{mac:"Ctrl-ArrowDown",run:La,shift:rd},{key:"PageUp",
run:nd,shift:id},{key:"PageDown",run:La,shift:rd},{key:"Home",run:Ew,shift:Iw,preventDefault:!0},{key:"Mod-Home",run:sd,shift:ld},{key:"End",run:Sw,shift:Lw,preventDefault:!0},{key:"Mod-End",run:od,shift:ad},
{key:"Enter",run:hd,shift:hd},{key:"Mod-a",run:Ww},{key:"Backspace",run:Ia,shift:Ia,preventDefault:!0},{key:"Delete",run:Bd,preventDefault:!0},{key:"Mod-Backspace",mac:"Alt-Backspace",run:Vd,preventDefault:!0},
{key:"Mod-Delete",mac:"Alt-Delete",run:Gw,preventDefault:!0},{mac:"Mod-Backspace",run:Yw,preventDefault:!0},{mac:"Mod-Delete",run:Xw,preventDefault:!0}].concat(cy.map(n=>({mac:n.key,run:n.run,shift:n.
shift}))),jd=[{key:"Alt-ArrowLeft",mac:"Ctrl-ArrowLeft",run:xw,shift:Dw},{key:"Alt-ArrowRight",mac:"Ctrl-ArrowRight",run:kw,shift:Pw},{key:"Alt-ArrowUp",run:Zw},{key:"Shift-Alt-ArrowUp",run:ty},{key:"\
Alt-ArrowDown",run:ey},{key:"Shift-Alt-ArrowDown",run:ny},{key:"Mod-Alt-ArrowUp",run:qw},{key:"Mod-Alt-ArrowDown",run:zw},{key:"Escape",run:Uw},{key:"Mod-Enter",run:sy},{key:"Alt-l",mac:"Ctrl-l",run:$w},
{key:"Mod-i",run:jw,preventDefault:!0},{key:"Mod-[",run:ay},{key:"Mod-]",run:ly},{key:"Mod-Alt-\\",run:oy},{key:"Shift-Mod-k",run:iy},{key:"Shift-Mod-\\",run:Rw},{key:"Mod-/",run:tw},{key:"Alt-A",mac:"\
Ctrl-A",run:iw},{key:"Ctrl-m",mac:"Shift-Alt-m",run:hy}].concat(uy);function qd(n){zd(n,"start");var e={},t=n.languageData||{},i=!1;for(var r in n)if(r!=t&&n.hasOwnProperty(r))for(var s=e[r]=[],o=n[r],l=0;l<o.length;l++){var a=o[l];s.push(new py(a,n)),(a.indent||a.dedent)&&
(i=!0)}return{name:t.name,startState:function(){return{state:"start",pending:null,indent:i?[]:null}},copyState:function(h){var c={state:h.state,pending:h.pending,indent:h.indent&&h.indent.slice(0)};return h.
stack&&(c.stack=h.stack.slice(0)),c},token:my(e),indent:gy(e,t),mergeTokens:t.mergeTokens,languageData:t}}function zd(n,e){if(!n.hasOwnProperty(e))throw new Error("Undefined state "+e+" in simple mode")}
function fy(n,e){if(!n)return/(?:)/;var t="";return n instanceof RegExp?(n.ignoreCase&&(t="i"),n.unicode&&(t+="u"),n=n.source):n=String(n),new RegExp((e===!1?"":"^")+"(?:"+n+")",t)}function dy(n){if(!n)
return null;if(n.apply)return n;if(typeof n=="string")return n.replace(/\./g," ");for(var e=[],t=0;t<n.length;t++)e.push(n[t]&&n[t].replace(/\./g," "));return e}function py(n,e){(n.next||n.push)&&zd(e,
n.next||n.push),this.regex=fy(n.regex),this.token=dy(n.token),this.data=n}function my(n){return function(e,t){if(t.pending){var i=t.pending.shift();return t.pending.length==0&&(t.pending=null),e.pos+=
i.text.length,i.token}for(var r=n[t.state],s=0;s<r.length;s++){var o=r[s],l=(!o.data.sol||e.sol())&&e.match(o.regex);if(l){o.data.next?t.state=o.data.next:o.data.push?((t.stack||(t.stack=[])).push(t.state),
t.state=o.data.push):o.data.pop&&t.stack&&t.stack.length&&(t.state=t.stack.pop()),o.data.indent&&t.indent.push(e.indentation()+e.indentUnit),o.data.dedent&&t.indent.pop();var a=o.token;if(a&&a.apply&&
(a=a(l)),l.length>2&&o.token&&typeof o.token!="string"){t.pending=[];for(var h=2;h<l.length;h++)l[h]&&t.pending.push({text:l[h],token:o.token[h-1]});return e.backUp(l[0].length-(l[1]?l[1].length:0)),a[0]}else
return a&&a.join?a[0]:a}}return e.next(),null}}function gy(n,e){return function(t,i){if(t.indent==null||e.dontIndentStates&&e.dontIndentStates.indexOf(t.state)>-1)return null;var r=t.indent.length-1,s=n[t.
state];e:for(;;){for(var o=0;o<s.length;o++){var l=s[o];if(l.data.dedent&&l.data.dedentIfLineStart!==!1){var a=l.regex.exec(i);if(a&&a[0]){r--,(l.next||l.push)&&(s=n[l.next||l.push]),i=i.slice(a[0].length);
continue e}}}break}return r<0?0:t.indent[r]}}var Us=class{constructor(e,t,i){this.from=e,this.to=t,this.diagnostic=i}},Rn=class n{constructor(e,t,i){this.diagnostics=e,this.panel=t,this.selected=i}static init(e,t,i){let r=i.facet(lr).markerFilter;
r&&(e=r(e,i));let s=e.slice().sort((p,m)=>p.from-m.from||p.to-m.to),o=new At,l=[],a=0,h=i.doc.iter(),c=0,f=i.doc.length;for(let p=0;;){let m=p==s.length?null:s[p];if(!m&&!l.length)break;let g,v;if(l.length)
g=a,v=l.reduce((y,x)=>Math.min(y,x.to),m&&m.from>g?m.from:1e8);else{if(g=m.from,g>f)break;v=m.to,l.push(m),p++}for(;p<s.length;){let y=s[p];if(y.from==g&&(y.to>y.from||y.to==g))l.push(y),p++,v=Math.min(
y.to,v);else{v=Math.min(y.from,v);break}}v=Math.min(v,f);let w=!1;if(l.some(y=>y.from==g&&(y.to==v||v==f))&&(w=g==v,!w&&v-g<10)){let y=g-(c+h.value.length);y>0&&(h.next(y),c=g);for(let x=g;;){if(x>=v){
w=!0;break}if(!h.lineBreak&&c+h.value.length>x)break;x=c+h.value.length,c+=h.value.length,h.next()}}let b=Ay(l);if(w)o.add(g,g,J.widget({widget:new Ha(b),diagnostics:l.slice()}));else{let y=l.reduce((x,k)=>k.
markClass?x+" "+k.markClass:x,"");o.add(g,v,J.mark({class:"cm-lintRange cm-lintRange-"+b+y,diagnostics:l.slice(),inclusiveEnd:l.some(x=>x.to>v)}))}if(a=v,a==f)break;for(let y=0;y<l.length;y++)l[y].to<=
a&&l.splice(y--,1)}let d=o.finish();return new n(d,t,hi(d))}};function hi(n,e=null,t=0){let i=null;return n.between(t,1e9,(r,s,{spec:o})=>{if(!(e&&o.diagnostics.indexOf(e)<0))if(!i)i=new Us(r,s,e||o.diagnostics[0]);else{
if(o.diagnostics.indexOf(i.diagnostic)<0)return!1;i=new Us(i.from,s,i.diagnostic)}}),i}function vy(n,e){let t=e.pos,i=e.end||t,r=n.state.facet(lr).hideOn(n,t,i);if(r!=null)return r;let s=n.startState.
doc.lineAt(e.pos);return!!(n.effects.some(o=>o.is(Wa))||n.changes.touchesRange(s.from,Math.max(s.to,i)))}function wy(n,e){return n.field(yt,!1)?e:e.concat(se.appendConfig.of(Cy))}function Kd(n,e){return{
effects:wy(n,[Wa.of(e)])}}var Wa=se.define(),Yd=se.define(),Xd=se.define(),yt=$e.define({create(){return new Rn(J.none,null,null)},update(n,e){if(e.docChanged&&n.diagnostics.size){let t=n.diagnostics.
map(e.changes),i=null,r=n.panel;if(n.selected){let s=e.changes.mapPos(n.selected.from,1);i=hi(t,n.selected.diagnostic,s)||hi(t,null,s)}!t.size&&r&&e.state.facet(lr).autoPanel&&(r=null),n=new Rn(t,r,i)}
for(let t of e.effects)if(t.is(Wa)){let i=e.state.facet(lr).autoPanel?t.value.length?Ks.open:null:n.panel;n=Rn.init(t.value,i,e.state)}else t.is(Yd)?n=new Rn(n.diagnostics,t.value?Ks.open:null,n.selected):
t.is(Xd)&&(n=new Rn(n.diagnostics,n.panel,t.value));return n},provide:n=>[bs.from(n,e=>e.panel),$.decorations.from(n,e=>e.diagnostics)]});var yy=J.mark({class:"cm-lintRange cm-lintRange-active"});function by(n,e,t){let{diagnostics:i}=n.state.field(yt),r,s=-1,o=-1;i.between(e-(t<0?1:0),e+(t>0?1:0),(a,h,{spec:c})=>{if(e>=a&&e<=h&&(a==h||(e>
a||t>0)&&(e<h||t<0)))return r=c.diagnostics,s=a,o=h,!1});let l=n.state.facet(lr).tooltipFilter;return r&&l&&(r=l(r,n.state)),r?{pos:s,end:o,above:!0,create(){return{dom:xy(n,r)}}}:null}function xy(n,e){
return Ke("ul",{class:"cm-tooltip-lint"},e.map(t=>Qd(n,t,!1)))}var Ud=n=>{let e=n.state.field(yt,!1);return!e||!e.panel?!1:(n.dispatch({effects:Yd.of(!1)}),!0)};var lr=L.define({combine(n){return{sources:n.map(e=>e.source).filter(e=>e!=null),...Qt(n.map(e=>e.config),{delay:750,markerFilter:null,tooltipFilter:null,needsRefresh:null,hideOn:()=>null},{delay:Math.
max,markerFilter:Gd,tooltipFilter:Gd,needsRefresh:(e,t)=>e?t?i=>e(i)||t(i):e:t,hideOn:(e,t)=>e?t?(i,r,s)=>e(i,r,s)||t(i,r,s):e:t,autoPanel:(e,t)=>e||t})}}});function Gd(n,e){return n?e?(t,i)=>e(n(t,i),
i):n:e}function Jd(n){let e=[];if(n)e:for(let{name:t}of n){for(let i=0;i<t.length;i++){let r=t[i];if(/[a-zA-Z]/.test(r)&&!e.some(s=>s.toLowerCase()==r.toLowerCase())){e.push(r);continue e}}e.push("")}return e}
function Qd(n,e,t){var i;let r=t?Jd(e.actions):[];return Ke("li",{class:"cm-diagnostic cm-diagnostic-"+e.severity},Ke("span",{class:"cm-diagnosticText"},e.renderMessage?e.renderMessage(n):e.message),(i=
e.actions)===null||i===void 0?void 0:i.map((s,o)=>{let l=0,a=p=>{if(p.preventDefault(),l>Date.now()-100)return;let m=hi(n.state.field(yt).diagnostics,e);m&&s.apply(n,m.from,m.to),l=Date.now()},{name:h}=s,
c=r[o]?h.indexOf(r[o]):-1,f=c<0?h:[h.slice(0,c),Ke("u",h.slice(c,c+1)),h.slice(c+1)],d=s.markClass?" "+s.markClass:"";return Ke("button",{type:"button",class:"cm-diagnosticAction"+d,onclick:a,onmousedown:a,
"aria-label":` Action: ${h}${c<0?"":` (access key "${r[o]})"`}.`},f)}),e.source&&Ke("div",{class:"cm-diagnosticSource"},e.source))}var Ha=class extends Ot{constructor(e){super(),this.sev=e}eq(e){return e.
sev==this.sev}toDOM(){return Ke("span",{class:"cm-lintPoint cm-lintPoint-"+this.sev})}},Gs=class{constructor(e,t){this.diagnostic=t,this.id="item_"+Math.floor(Math.random()*4294967295).toString(16),this.
dom=Qd(e,t,!0),this.dom.id=this.id,this.dom.setAttribute("role","option")}},Ks=class n{constructor(e){this.view=e,this.items=[];let t=r=>{if(!(r.ctrlKey||r.altKey||r.metaKey)){if(r.keyCode==27)Ud(this.
view),this.view.focus();else if(r.keyCode==38||r.keyCode==33)this.moveSelection((this.selectedIndex-1+this.items.length)%this.items.length);else if(r.keyCode==40||r.keyCode==34)this.moveSelection((this.
selectedIndex+1)%this.items.length);else if(r.keyCode==36)this.moveSelection(0);else if(r.keyCode==35)this.moveSelection(this.items.length-1);else if(r.keyCode==13)this.view.focus();else if(r.keyCode>=
65&&r.keyCode<=90&&this.selectedIndex>=0){let{diagnostic:s}=this.items[this.selectedIndex],o=Jd(s.actions);for(let l=0;l<o.length;l++)if(o[l].toUpperCase().charCodeAt(0)==r.keyCode){let a=hi(this.view.
state.field(yt).diagnostics,s);a&&s.actions[l].apply(e,a.from,a.to)}}else return;r.preventDefault()}},i=r=>{for(let s=0;s<this.items.length;s++)this.items[s].dom.contains(r.target)&&this.moveSelection(
s)};this.list=Ke("ul",{tabIndex:0,role:"listbox","aria-label":this.view.state.phrase("Diagnostics"),onkeydown:t,onclick:i}),this.dom=Ke("div",{class:"cm-panel-lint"},this.list,Ke("button",{type:"butto\
n",name:"close","aria-label":this.view.state.phrase("close"),onclick:()=>Ud(this.view)},"\xD7")),this.update()}get selectedIndex(){let e=this.view.state.field(yt).selected;if(!e)return-1;for(let t=0;t<
this.items.length;t++)if(this.items[t].diagnostic==e.diagnostic)return t;return-1}update(){let{diagnostics:e,selected:t}=this.view.state.field(yt),i=0,r=!1,s=null,o=new Set;for(e.between(0,this.view.state.
doc.length,(l,a,{spec:h})=>{for(let c of h.diagnostics){if(o.has(c))continue;o.add(c);let f=-1,d;for(let p=i;p<this.items.length;p++)if(this.items[p].diagnostic==c){f=p;break}f<0?(d=new Gs(this.view,c),
this.items.splice(i,0,d),r=!0):(d=this.items[f],f>i&&(this.items.splice(i,f-i),r=!0)),t&&d.diagnostic==t.diagnostic?d.dom.hasAttribute("aria-selected")||(d.dom.setAttribute("aria-selected","true"),s=d):
d.dom.hasAttribute("aria-selected")&&d.dom.removeAttribute("aria-selected"),i++}});i<this.items.length&&!(this.items.length==1&&this.items[0].diagnostic.from<0);)r=!0,this.items.pop();this.items.length==
0&&(this.items.push(new Gs(this.view,{from:-1,to:-1,severity:"info",message:this.view.state.phrase("No diagnostics")})),r=!0),s?(this.list.setAttribute("aria-activedescendant",s.id),this.view.requestMeasure(
{key:this,read:()=>({sel:s.dom.getBoundingClientRect(),panel:this.list.getBoundingClientRect()}),write:({sel:l,panel:a})=>{let h=a.height/this.list.offsetHeight;l.top<a.top?this.list.scrollTop-=(a.top-
l.top)/h:l.bottom>a.bottom&&(this.list.scrollTop+=(l.bottom-a.bottom)/h)}})):this.selectedIndex<0&&this.list.removeAttribute("aria-activedescendant"),r&&this.sync()}sync(){let e=this.list.firstChild;function t(){
let i=e;e=i.nextSibling,i.remove()}for(let i of this.items)if(i.dom.parentNode==this.list){for(;e!=i.dom;)t();e=i.dom.nextSibling}else this.list.insertBefore(i.dom,e);for(;e;)t()}moveSelection(e){if(this.
selectedIndex<0)return;let t=this.view.state.field(yt),i=hi(t.diagnostics,this.items[e].diagnostic);i&&this.view.dispatch({selection:{anchor:i.from,head:i.to},scrollIntoView:!0,effects:Xd.of(i)})}static open(e){
return new n(e)}};function ky(n,e='viewBox="0 0 40 40"'){return`url('data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" ${e}>${encodeURIComponent(n)}</svg>')`}function zs(n){return ky(`<path d\
="m0 2.5 l2 -1.5 l1 0 l2 1.5 l1 0" stroke="${n}" fill="none" stroke-width=".7"/>`,'width="6" height="3"')}var Sy=$.baseTheme({".cm-diagnostic":{padding:"3px 6px 3px 8px",marginLeft:"-1px",display:"blo\
ck",whiteSpace:"pre-wrap"},".cm-diagnostic-error":{borderLeft:"5px solid #d11"},".cm-diagnostic-warning":{borderLeft:"5px solid orange"},".cm-diagnostic-info":{borderLeft:"5px solid #999"},".cm-diagno\
stic-hint":{borderLeft:"5px solid #66d"},".cm-diagnosticAction":{font:"inherit",border:"none",padding:"2px 4px",backgroundColor:"#444",color:"white",borderRadius:"3px",marginLeft:"8px",cursor:"pointer"},
".cm-diagnosticSource":{fontSize:"70%",opacity:.7},".cm-lintRange":{backgroundPosition:"left bottom",backgroundRepeat:"repeat-x",paddingBottom:"0.7px"},".cm-lintRange-error":{backgroundImage:zs("#f11")},
".cm-lintRange-warning":{backgroundImage:zs("orange")},".cm-lintRange-info":{backgroundImage:zs("#999")},".cm-lintRange-hint":{backgroundImage:zs("#66d")},".cm-lintRange-active":{backgroundColor:"#ffd\
d9980"},".cm-tooltip-lint":{padding:0,margin:0},".cm-lintPoint":{position:"relative","&:after":{content:'""',position:"absolute",bottom:0,left:"-2px",borderLeft:"3px solid transparent",borderRight:"3p\
x solid transparent",borderBottom:"4px solid #d11"}},".cm-lintPoint-warning":{"&:after":{borderBottomColor:"orange"}},".cm-lintPoint-info":{"&:after":{borderBottomColor:"#999"}},".cm-lintPoint-hint":{
"&:after":{borderBottomColor:"#66d"}},".cm-panel.cm-panel-lint":{position:"relative","& ul":{maxHeight:"100px",overflowY:"auto","& [aria-selected]":{backgroundColor:"#ddd","& u":{textDecoration:"under\
line"}},"&:focus [aria-selected]":{background_fallback:"#bdf",backgroundColor:"Highlight",color_fallback:"white",color:"HighlightText"},"& u":{textDecoration:"none"},padding:0,margin:0},"& [name=close\
]":{position:"absolute",top:"0",right:"2px",background:"inherit",border:"none",font:"inherit",padding:0,margin:0}},"&dark .cm-lintRange-active":{backgroundColor:"#86714a80"},"&dark .cm-panel.cm-panel-\
lint ul":{"& [aria-selected]":{backgroundColor:"#2e343e"}}});function Ey(n){return n=="error"?4:n=="warning"?3:n=="info"?2:1}function Ay(n){let e="hint",t=1;for(let i of n){let r=Ey(i.severity);r>t&&(t=
r,e=i.severity)}return e}var Ty=Sf(by,{hideOn:vy}),Cy=[yt,$.decorations.compute([yt],n=>{let{selected:e,panel:t}=n.field(yt);return!e||!t||e.from==e.to?J.none:J.set([yy.range(e.from,e.to)])}),Ty,Sy];var Zd=(n,e)=>({[n]:[{regex:e,token:"string",next:"start"},{regex:/\\?./,token:"string"}]}),_y=Is.define(qd({start:[{regex:/#.*/,token:"comment"},{regex:/"""/,token:"string",next:"double"},{regex:/'''/,
token:"string",next:"single"},{regex:/"(?:[^\\"]|\\.)*"?|'(?:[^\\']|\\.)*'?/,token:"string"},{regex:/<[^\s<>"{}]*>/,token:"typeName"},{regex:/[?$][\w\u00c0-\uffff]+/,token:"variableName"},{regex:/ev:\w*/,
token:"propertyName"},{regex:/[\w\u00c0-\uffff-]*:[\w\u00c0-\uffff%-]*/,token:"typeName"},{regex:/[+-]?\d+(?:\.\d+)?|true\b|false\b/,token:"number"},{regex:/@?[A-Za-z][\w-]*/,token:"keyword"}],...Zd("\
double",/"""/),...Zd("single",/'''/)})),ep="given";function $t(n){let{label:e,text:t,set:i,hint:r="",isLarge:s,problems:o}=n,[l,a]=[me(null),me(null)],[h,c]=[n.view??a,me(i)];return c.current=i,dn(()=>(h.
current=new $({parent:l.current??void 0,doc:t,extensions:[[_y,Gf(Lf),Jf(),bf(r)],[dd(),sa.of([...jd,...vd])],[s?Ef():[],$.lineWrapping,ye.readOnly.of(!i)],$.contentAttributes.of({"aria-label":e,tabindex:"\
0"}),$.updateListener.of(f=>{f.docChanged&&!f.transactions.some(p=>p.isUserEvent(ep))&&c.current?.(f.state.doc.toString())})]}),()=>h.current?.destroy()),[e]),dn(()=>{let f=h.current?.state;if(f&&!f.doc.
eq(f.toText(t))){let d={from:0,to:f.doc.length,insert:t};h.current?.dispatch({changes:d,userEvent:ep})}},[t]),we(()=>{let f=h.current?.state;if(!f||!o)return;let d=o.map(p=>({...tp(f.doc,p),severity:p.
severity,message:`${p.message}; ${p.help}`}));h.current?.dispatch(Kd(f,d))},[o]),u("div",{ref:l,class:s?"code large":"code"})}function Ys(n,e){let{from:t,to:i}=tp(n.state.doc,e);n.dispatch({selection:{
anchor:t,head:i},scrollIntoView:!0}),n.focus()}function tp(n,{line:e,column:t,endColumn:i}){let r=n.line(Math.min(e,n.lines)),s=o=>r.from+Array.from(r.text).slice(0,o-1).join("").length;return{from:s(
t),to:s(i)}}function ar({theirs:n,yours:e}){return u("div",{class:"versions",children:[u(np,{title:"On the server now",text:n,other:e}),u(np,{title:"Yours",text:e,other:n})]})}function np({title:n,text:e,other:t}){
let i=new Set(t.split(/\r?\n/));return u("section",{"aria-label":n,children:[u("h2",{children:n}),u("pre",{tabIndex:0,children:e.split(/\r?\n/).map(r=>u(E,{children:[i.has(r)?r:u("mark",{children:r}),
`
`]}))})]})}async function ip(n,e){let t=`Allow ${n}? Whoever can write rules, or send a LOAD or SERVICE, can then make this server call it, on any port.`;if(await Ie(t,"Allow"))return await te("POST","hosts",{host:n}),
e(),`The host ${n} is allowed.`}function rp({hosts:n,done:e}){return ce().rights.includes("accounts")?u("div",{class:"notice warn tools",children:["The server calls only hosts that an administrator ha\
s allowed.",n.map(t=>u(oe,{label:`Allow ${t}`,run:()=>ip(t,e)},t))]}):u("p",{class:"notice warn",children:["Ask a user with the right accounts to allow ",n.join(" and ")," on the page Hosts."]})}function sp(){
let n=q(()=>j("hosts"),[]);return u(E,{children:[u(X,{title:"Hosts"}),u(U,{loaded:n,children:e=>u(E,{children:[u(Oy,{hosts:e,reload:n.reload}),e.fixed?u(z,{tone:"plain",children:["This server has ",u(
"code",{children:"fixed-hosts"}),", so only the setting"," ",u("code",{children:"allow-hosts"})," allows a host."]}):u(Ry,{done:n.reload})]})})]})}function Oy({hosts:n,reload:e}){let t=[...n.configured.
map(r=>({host:r,isAdded:!1})),...n.added.map(r=>({host:r,isAdded:!0}))];if(!t.length)return u(Y,{children:"No host is allowed. So a rule that is saved here can call no webhook, and a client can use no\
 LOAD or SERVICE."});let i=async r=>(await te("DELETE",ge("hosts",{host:r})).finally(e),`The host ${r} was removed.`);return u(re,{rows:t,id:(r,s)=>s,columns:{Host:({host:r})=>u("code",{children:r}),From:({
isAdded:r})=>u(E,{children:[r?"An administrator":"The setting allow-hosts"," ",r&&n.fixed&&u(he,{tone:"plain",children:"ignored"})]}),_Tools:({host:r,isAdded:s})=>s&&u(oe,{label:"Remove",of:r,confirm:`\
Remove ${r}? The calls of saved rules to it will then fail.`,run:()=>i(r)})}})}function Ry({done:n}){let[e,t]=H("");return u(ne,{title:"Allow a host",children:u(We,{verb:"Allow the host",submit:()=>ip(
e.trim(),()=>{t(""),n()}),children:u(Ee,{label:"Host",hint:"hooks.example.org or 10.0.0.0/8",required:!0,value:e,set:t})})})}var op=5;async function Xs(n){return(await j("documents",{graph:n})).items[0]}async function lp(n,e,t){let[i,r]=e?.etag?["if-match",e.etag]:["if-none-match","*"],s={"content-type":"text/turtle",[i]:r};
try{return await ot(ge("rules/data",{graph:n}),{...t,headers:s})}catch(o){if(o instanceof vi&&o.status===412)return;throw o}}async function ap({graph:n,turtle:e,base:t},i){for(let r=0;r<op;r++){let s=await Xs(
n);if(s?.isFile)throw new Error("That graph is a file, and read-only. Give another name.");let o=await te("POST","drafts/check",{graph:n,turtle:e});if(!o.valid)throw new Error("Nothing was saved. Mend\
 the errors above first.");let l=My(o);if(s&&s.etag!==t){i(s);let c=[t?"Somebody has saved this graph since you began.":`There are rules in ${n} already.`,...l,"Replace what is there?"].join(" "),f=u(
ar,{theirs:s.turtle??"",yours:e});if(!await Ie(c,"Replace",f))return}else if(!s&&t){if(!await Ie("Somebody has deleted this graph since you began. Save it again?","Save again"))return}else if(l.length&&
!await Ie(`${l.join(" ")} Replace what is there?`,"Replace"))return;let a=await lp(n,s,{method:"PUT",body:e});if(a)return{response:a,rules:o.rules}}throw new Error("Nothing was saved, since others kee\
p changing this graph.")}async function hp({graph:n,turtle:e,base:t},i){let r=`Delete the rules of ${n}, and their open instances?`;for(let s=0;s<op;s++){let o=await Xs(n);if(!o)throw new Error("Someb\
ody has deleted this graph already.");if(o.etag!==t){i(o);let a="Somebody has saved this graph since you opened it.",h=u(ar,{theirs:o.turtle??"",yours:e});if(!await Ie(`${a} ${r}`,"Delete",h))return}else if(!await Ie(
r,"Delete"))return;let l=await lp(n,o,{method:"DELETE"});if(l)return l}throw new Error("Nothing was deleted, since others keep changing this graph.")}function My({removes:n=[],drops:e={}}){let t=Object.
values(e).reduce((i,r)=>i+r,0);return[n.length&&`Saving removes ${bi(n)}.`,t&&`It drops ${W(t,"open instance")} of ${bi(Object.keys(e))}.`].filter(i=>typeof i=="string")}var cp=Date.parse("2026-01-01T00:00:00Z");function Ny({wait:n="",update:e,origin:t,user:i,event:r,fields:s={},topic:o,body:l}){let a=r?JSON.stringify(s):e??l??"";return{wait:String(n),event:r,topic:o,
origin:t,user:i,text:a}}function Dy({wait:n,event:e,topic:t,origin:i,user:r,text:s},o){let l={wait:n.trim()||void 0};return t!==void 0?{...l,topic:t.trim(),body:s}:e===void 0?s.trim()?{...l,update:s,origin:i,
user:r}:l:(up(s,`The fields of step ${o+1}`),{...l,event:e.trim(),fields:new wi(s.trim()||"{}")})}function up(n,e){try{return JSON.parse(n.trim()||"{}")}catch(t){throw new Error(`${e} are not JSON: ${kt(
t)}`,{cause:t})}}function fp({graph:n,turtle:e,name:t,start:i={steps:[{}]}}){let{replies:r,endpoints:s,fails:o}=i,l=JSON.stringify({replies:r,endpoints:s,fails:o},null,1).replace(/^{}$/,""),a={data:i.
data??"",answers:l,steps:i.steps.map(Ny)},[h,c]=Gt(`sample of ${t}`,a),{data:f,answers:d,steps:p}=h,[m,g]=H(),v=JSON.stringify([e,h]),{steps:w=[],inactive:b=[]}=m?.of===v?m:{},y=async()=>{let S={...up(
d,"The answers"),data:f,steps:p.map(Dy)},T=await te("POST","drafts/try",{graph:n,turtle:e,sample:S}),[P]=T.valid?[]:T.problems;if(P)throw new Error(`Mend the rules first. Line ${P.line}: ${P.message}`);
g({...T,of:v})},x=S=>c({...h,steps:S}),k=(S,T)=>u("button",{type:"button",onClick:()=>x([...p,T]),children:S}),A=[k("Add an update",{wait:"",text:""}),k("Add an event",{wait:"",event:"",text:""}),k("A\
dd an MQTT message",{wait:"",topic:"",text:""})];return u(ne,{title:"Try it",children:u(We,{verb:"Try",submit:y,tools:A,children:[u("p",{class:"muted",children:"On an empty store and a virtual clock, \
with the draft's prefixes. Nothing is saved or sent."}),u("div",{class:"field",children:["Data that is there before",u($t,{label:"Data that is there before",text:f,set:S=>c({...h,data:S}),hint:"Turtle\
 or TriG"})]}),u("details",{open:!!l,children:[u("summary",{children:"Answers of other servers"}),u($t,{label:"Answers of other servers",text:d,set:S=>c({...h,answers:S}),hint:'{"replies": {"Action": \
\u2026}, "endpoints": {"URL": "TriG"}, "fails": ["Action"]}'})]}),b.length>0&&u(z,{tone:"plain",children:["Inactive rules do not fire here either: ",b.join(", "),"."]}),p.map((S,T)=>u("fieldset",{class:"\
stack",children:[u("legend",{children:["Step ",T+1]}),u(Ly,{step:S,place:T+1,set:P=>x(P?p.with(T,P):p.toSpliced(T,1))}),u("div",{"aria-live":"polite",children:w[T]&&u(Iy,{result:w[T]})})]},T))]})})}var Py={
update:["Update","A SPARQL update, or nothing to only wait"],event:["Fields","Its fields, as JSON"],message:["Payload","JSON, XML or one value"]};function Ly(n){let{step:e,place:t,set:i}=n,r=e.event!==
void 0,s=r?"event":e.topic===void 0?"update":"message",[o,l]=Py[s];return u(E,{children:[u("div",{class:"tools bottom",children:[u(Ee,{label:"First wait",hint:"such as PT5M or P3D",value:e.wait,set:a=>i(
{...e,wait:a})}),r&&u(Ee,{label:"External rule",required:!0,value:e.event??"",set:a=>i({...e,event:a})}),e.topic!==void 0&&u(Ee,{label:"Topic",required:!0,value:e.topic,set:a=>i({...e,topic:a})}),u("b\
utton",{type:"button","aria-label":`Remove step ${t}`,onClick:()=>i(),children:"Remove"})]}),u($t,{label:`${o} of step ${t}`,hint:l,text:e.text,set:a=>i({...e,text:a})})]})}function Iy({result:n}){let{
error:e,fired:t,calls:i,failures:r,misses:s,open:o}=n,l=c=>Date.parse(c)>cp?`after ${Nr(Date.parse(c)-cp)}`:"at the start",a=(c,f,d,p)=>u(E,{children:[c.items.map(m=>u("li",{children:[u(he,{tone:f,children:d}),
" ",u("span",{children:p(m)})]})),c.more>0&&u("li",{class:"muted",children:["and ",Q(c.more)," more"]})]}),h=({name:c,bindings:f},d)=>u(E,{children:[u("b",{children:c})," ",d," ",u(Oe,{bindings:f})]});
return u("ul",{class:"result",children:[e&&u("li",{class:"alarm",children:Se(e)}),!e&&!t.items.length&&u("li",{class:"muted",children:"Nothing fired."}),a(t,"good","Fired",c=>h(c,l(c.time))),a(i,"good",
"Ran",c=>h(c,l(c.time))),a(r,"bad","Failed",c=>c),a(s,"warn","Missed",c=>h(c,`since ${c.explanation}`)),a(o,"plain","Waits",c=>h(c,`in stage ${c.stage}`))]})}var By=300,Fy=(n="http://example.org/")=>({title:"New rule",turtle:`@prefix ev: <http://EventFramework/Schema/> .
@prefix :   <${n}> .

:NameAdded a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?thing :name ?name" ;
  ev:takeAction [ a ev:Log ; ev:body "{{ thing }} is called {{ name }}" ] .
`,sample:{steps:[{update:'INSERT DATA { :a :name "Alpha" }'}]}});addEventListener("beforeunload",n=>{_r()&&n.preventDefault()});function dp({graph:n,example:e}){return n?u(Hy,{graph:n}):u(Vy,{example:e})}
function Vy({example:n}){return u(U,{loaded:q(()=>j("documents"),[n]),children:({items:e,prefixes:t})=>{let{title:i,turtle:r,sample:s}=F.find(({id:a})=>a===n)??Fy(t[""]),o=`urn:rules:${n==="blank"?"mi\
ne":n}`,l=o;for(let a=2;e.some(h=>h.graph===l);a++)l=`${o}-${a}`;return u(pp,{title:i,href:K`#/edit/${n}`,start:{graph:l,turtle:r},sample:s})}})}function Hy({graph:n}){let e=q(async()=>await Xs(n)??null,
[n]),t=ge("#/edit/saved",{graph:n}),[i]=Gt(In+t,void 0);return u(U,{loaded:e,children:r=>r??i?u(pp,{title:r?.isFile?r.name:n,href:t,start:{graph:n,turtle:r?.turtle??""},old:r??void 0,reload:e.reload,sample:F.
find(({turtle:s})=>s===r?.turtle)?.sample}):u(E,{children:[u(X,{title:"No such document"}),u(Y,{children:["It may have been deleted. ",u("a",{href:"#/edit",children:"See those that there are"})]})]})})}
function pp({title:n,href:e,start:t,old:i,sample:r,reload:s}){let o=ce(),[l,a]=Gt(In+e,{...t,base:i?.etag}),{graph:h,turtle:c}=l,f=O=>{let C={...l,...O,base:O.graph===void 0?l.base:void 0};a(C.graph===
t.graph&&C.turtle===t.turtle?void 0:C)},[d,p]=H(),{verdict:m,error:g,checkAgain:v}=Wy({graph:h,turtle:c}),w=me(null),b=me(l);b.current=l;let y=bo(()=>m?.problems.filter(O=>O.document===m.document),[m]),
x=(O,C,_)=>{let I=Number(O.headers.get("triplewire-dropped"));return o.reload(),b.current.turtle===c?(a(void 0),location.hash=_):(a({...b.current,base:O.headers.get("etag")??void 0}),p(void 0),s?.(),C+=
" What you typed meanwhile is not saved."),C+(I?` That dropped ${W(I,"open instance")}.`:"")},k=async()=>{let O=await ap(l,p);if(!O)return;let{response:C,rules:_}=O,I=_.sort((V,ee)=>c.indexOf(`:${ee} `)-
c.indexOf(`:${V} `))[0],B=`Saved ${W(_.length,"rule")}.`;return x(C,B,I?K`#/rules/${I}`:"#/edit")},A=async()=>{let O=await hp(l,p);return O&&x(O,`Deleted ${h}.`,"#/edit")},S=()=>(a(void 0),p(void 0),s?.(),
Promise.resolve(void 0)),T=c!==t.turtle,P=u(E,{children:[T&&u(oe,{label:"Revert",confirm:"Throw away your changes?",run:S}),i&&u(oe,{label:"Delete",run:A}),T&&u("span",{class:"muted",children:"Not sav\
ed. This tab keeps your draft."})]});return u(E,{children:[u(X,{title:n}),d?.graph===h&&u(z,{tone:"warn",children:[u("p",{children:"Somebody else has saved this graph. Copy what you want to keep of th\
at into your draft below."}),u(ar,{theirs:d.turtle??"",yours:c})]}),u("div",{class:"columns",children:[i?.isFile?u("div",{class:"stack",children:[u(z,{tone:"plain",children:"These rules come from a fi\
le. Change it there, and the server reloads it."}),u($t,{label:"Turtle",isLarge:!0,text:c,problems:y})]}):u(We,{verb:"Save",submit:k,tools:P,children:[!i&&u(Ee,{label:"Save as the graph",required:!0,value:h,
set:O=>f({graph:O.trim()})}),u($t,{label:"Turtle",isLarge:!0,text:c,set:O=>f({turtle:O}),problems:y,view:w}),u("div",{role:"status","aria-label":"Check",children:g?u("p",{class:"notice bad",children:Se(
g)}):m&&u($y,{verdict:m,show:O=>w.current&&Ys(w.current,O)})}),m?.hosts&&u(rp,{hosts:m.hosts,done:v})]}),u(fp,{graph:h,turtle:c,name:t.graph,start:r})]})]})}function Wy(n){let[e,t]=H(n);we(()=>{let l=setTimeout(
()=>t(n),By);return()=>clearTimeout(l)},[n.graph,n.turtle]);let{data:i,error:r,reload:s}=q(()=>te("POST","drafts/check",e),[e]),o=me(i);return o.current=i??o.current,{verdict:o.current,error:r,checkAgain:s}}
function $y({verdict:n,show:e}){let{valid:t,problems:i,rules:r,document:s}=n;return u(E,{children:[i.map(o=>u("p",{class:`notice ${o.severity==="error"?"bad":"warn"}`,children:[o.document===s?u("butto\
n",{type:"button",class:"link",onClick:()=>e(o),children:["Line ",o.line]}):`${o.document}, line ${o.line}`,": ",o.message,"; ",o.help]})),t&&u("p",{class:"notice good",children:["No errors. It has ",
W(r.length,"rule"),"."]})]})}var mp={done:["good","Delivered"],split:["plain","For each row"],pending:["warn","Pending"],dead:["bad","Dead letter"],discarded:["plain","Discarded"]};function gp({id:n}){let e=q(()=>j(K`firings/${n}`),
[n]),t=e.data?.event.data.rule;return u(E,{children:[u(X,{title:t?`Firing of ${t}`:"Firing"}),u(U,{loaded:e,otherwise:u("a",{href:"#/firings",children:"See the latest firings"}),children:()=>null}),u(
"ol",{class:"timeline","aria-label":"Timeline",children:[e.data&&u(jy,{...e.data}),(e.data??e.error)&&u(wp,{id:n,rule:t})]}),e.data&&u("details",{children:[u("summary",{children:"The CloudEvent"}),u("\
pre",{children:JSON.stringify(e.data.event,null,2)})]})]})}function ci(n){let{time:e,tone:t="plain",after:i,children:r}=n,s=e&&i?Date.parse(e)-Date.parse(i):0;return u("li",{class:t,children:[u("div",
{class:"when muted",children:[e&&u(fe,{time:e})," ",s>0&&u("small",{children:[Nr(s)," later"]})]}),u("div",{class:"what",children:r})]})}function jy({event:n,causes:e,change:t}){let{data:i,time:r}=n,[
s,o]=[e[0],e.at(-1)];return u(E,{children:[e.map((l,a)=>u(qy,{cause:l,after:e[a-1]?.time})),s?.stage&&u(wp,{id:s.id,rule:i.rule,isOfStages:!0}),t&&u(vp,{change:t,time:r,listed:i.inserted&&i}),u(ci,{time:r,
after:o?.time,tone:"good",children:[u("h2",{children:[u(Le,{name:i.rule})," fired"]}),u(Oe,{bindings:i.bindings}),i.added&&u(ec,{added:i.added,removed:i.removed}),!t&&!o&&i.commit&&u("p",{class:"muted",
children:["Completed by commit ",i.commit,"."]}),e.length>=16&&u("p",{class:"muted",children:"It keeps its first cause and the 15 latest."})]})]})}function qy({cause:n,after:e}){let{id:t,isKept:i,rule:r,
time:s,stage:o,bindings:l,change:a}=n;return u(E,{children:[a&&u(vp,{change:a,time:s,after:e}),u(ci,{time:s,after:a?void 0:e,children:[u("h2",{children:[o?`Stage ${o} took `:"It came from ",i?u("a",{href:K`#/firings/${t}`,
children:r}):r]}),u(Oe,{bindings:l})]})]})}function vp(n){let{change:e,time:t,after:i,listed:r}=n,{commit:s,state:o}=e,l=e.state==="kept"?e:void 0,{size:a=0,origin:h,user:c}=l??{},{inserted:f=[],deleted:d=[]}=r??
l??{},p=f.length+d.length,m={kept:`changed ${W(a,"quad")}`,backfill:"was a backfill",forgotten:""};return u(ci,{time:t,after:i,children:[u("h2",{children:["Commit ",s," ",m[o]," ",c&&u(he,{tone:"plain",
children:["by ",c]})," ",h&&u(he,{tone:"plain",children:["from ",h]})]}),u(Lr,{inserted:f,deleted:d}),o==="forgotten"&&!p&&u("p",{class:"muted",children:"Its quads are no longer kept. Raise keep-chang\
es to keep more."}),a>p&&u("p",{class:"muted",children:p?`Shown: ${Q(p)} that the rule, as it is now, matches.`:"None fits the rule as it is now."})]})}function wp(n){let{id:e,rule:t,isOfStages:i}=n,{
loaded:r,pager:s}=Et(K`firings/${e}/deliveries`,{},le,i?"stages":"after"),{items:o=[],isWhole:l=!0}=r.data??{},a=o.filter(c=>!i||c.rule===t&&c.stage&&!c.timedOut),h=l?r.data&&t&&!o.length&&"No action \
was queued for it: it had none that applied, or the server ran with no-actions.":"Older attempts are no longer kept. Raise keep-attempts to keep more.";return u(E,{children:[a.map(c=>u(ci,{time:c.log[0]?.
time,tone:mp[c.state][0],children:u(zy,{trail:c,reload:r.reload})},c.id)),!i&&t&&(r.error??h)&&u(ci,{children:u("p",{class:"muted",children:r.error??h})}),s&&u(ci,{children:s})]})}function zy({trail:n,
reload:e}){let{id:t,action:i,rule:r,stage:s,timedOut:o,state:l,nextAttempt:a,delayed:h,log:c}=n,[f,d]=mp[l];return u(E,{children:[u("div",{class:"heading",children:[u("h2",{children:[Kt(i)," ",u(he,{tone:f,
children:d})]}),(l==="dead"||l==="pending")&&u(Oo,{id:t,isDead:l==="dead",isDelayed:h,reload:e})]}),s&&u("p",{class:"muted",children:["Since stage ",s," of ",u(Le,{name:r})," ",o?"timed out":"was comp\
lete","."]}),u("ol",{class:"attempts",children:[c.filter(({what:p})=>p!=="queued").map(p=>u("li",{class:p.what==="failed"?"alarm":void 0,children:[u(fe,{time:p.time})," ",u(Uy,{line:p})]})),l==="pendi\
ng"&&u("li",{class:"muted",children:a?u(E,{children:["The next attempt is at ",u(fe,{time:a}),"."]}):"It is under way, or waits behind earlier firings of its key."})]})]})}function Uy({line:n}){switch(n.
what){case"succeeded":case"failed":return u(E,{children:[u(Pe,{text:Se(n.answer||n.what),most:400})," ",u("span",{class:"muted",children:["(",Q(n.millis)," ms)"]})]});case"split":return u(E,{children:[
"Its query found ",W(n.rows,"row")]});default:return u(E,{children:[Se(n.what)," by request"]})}}function yp({filter:n}){let[e,t]=H(!0),i={...n,order:"newest",limit:50},r=e?le/2:void 0,{loaded:s,emptied:o,pager:l}=Et("firings",i,r),a=St(n)?"No kept firing passes this filter. About finds whole val\
ues, and not parts of them.":u(E,{children:["Nothing has fired yet. ",u("a",{href:"#/sparql",children:"Send an update"})," that a rule watches for, and it shows here."]});return u(E,{children:[u(X,{title:"\
Firings",children:u("div",{class:"tools",children:u("label",{children:[u("input",{type:"checkbox",checked:e,onChange:()=>t(!e)})," Live"]})})}),u(Xt,{filter:n,rules:Yt(({kind:h})=>h!=="View")}),u(U,{loaded:s,
children:({items:h})=>h.length?u(Js,{firings:h}):u(Y,{children:o??a})}),l]})}function bp({rule:n,children:e}){return u(U,{loaded:q(()=>j("firings",{rule:n,order:"newest",limit:5}),[n],le),children:({items:i})=>i.
length?u(Js,{firings:i}):u(Y,{children:e})})}function Js({firings:n}){return u(re,{rows:n,id:e=>e.id,columns:{Firing:({id:e,data:t})=>u("a",{class:"name",href:K`#/firings/${e}`,children:t.rule}),Time:({
time:e})=>u(fe,{time:e}),Fields:({data:{bindings:e,inserted:t,deleted:i=[]}})=>t&&!Object.keys(e).length?W(t.length+i.length,"changed quad"):u(Oe,{bindings:e}),"#Commit":({data:e})=>e.commit}})}function xp({filter:n}){return u(E,{children:[u(X,{title:"Instances"}),u(Xt,{filter:n,rules:Yt(({kind:e})=>e==="Complex")}),u($a,{filter:n,limit:25})]})}function $a({filter:n,limit:e}){let t={...n,limit:e},
{loaded:i,emptied:r,pager:s}=Et("instances",t,le),{rule:o,...l}=n,a=St(l)?"No open instance passes this filter. About finds whole values, and not parts of them.":"None is open. One starts when the fir\
st stage of a complex event takes an event.";return u(E,{children:[u(U,{loaded:i,children:({items:h})=>h.length?u(E,{children:[u(Ky,{items:h,hasOneRule:!!o,reload:i.reload}),o&&h.length>1&&u(Gy,{rule:o,
search:l,reload:i.reload})]}):u(Y,{children:r??a})}),s]})}function Gy(n){let{rule:e,search:t,reload:i}=n,r=St(t)?"of this filter":`of ${e}`;return u("div",{class:"tools end",children:u(oe,{label:"Abor\
t all",run:()=>Fr({method:"DELETE",target:K`rules/${e}/instances`,query:t,verb:"Abort",question:o=>`Abort ${W(o,"instance")} ${r}? No action will run.`,report:o=>`${W(o,"instance was","instances were")}\
 aborted.`}).finally(i)})})}function Ky(n){let{items:e,hasOneRule:t,reload:i}=n,r=async s=>(await te("DELETE",K`instances/${s}`).finally(i),`Instance ${s} was aborted.`);return u(re,{rows:e,id:s=>s.id,
columns:{...!t&&{Rule:({rule:s})=>u(Le,{name:s})},Stage:({stage:s,checking:o,replaced:l})=>u(E,{children:[s," ",o&&u(he,{tone:"warn",children:"awaits a condition"})," ",l&&u(he,{tone:"plain",children:"\
earlier version"})]}),Fields:({bindings:s})=>u(Oe,{bindings:s}),Started:({started:s})=>u(fe,{time:s}),Deadline:({deadline:s})=>s&&u(fe,{time:s}),_Abort:({id:s})=>u(oe,{label:"Abort",of:`instance ${s}`,
confirm:"Abort this instance? It will not fire, and no action runs.",run:()=>r(s)})}})}function kp({ways:n,error:e,done:t}){let[i,r]=H(""),[s,o]=H(""),l=async()=>{await Mr(i,s),t()};return u("div",{class:"login",children:[u(X,{title:"Log in to Triplewire"}),e&&u(z,{tone:"bad",children:Se(
e)}),_r()&&u(z,{tone:"plain",children:"This tab keeps a draft for its author."}),n.password&&u(We,{verb:"Log in",submit:l,children:[u(Ee,{label:"Name",required:!0,autocomplete:"username",value:i,set:r}),
u(Ee,{label:"Password",required:!0,autocomplete:"current-password",value:s,set:o})]}),n.provider&&u(oe,{label:"Log in with single sign-on",run:()=>zh().then(()=>{})})]})}function Sp(){let{reload:n}=ce();
return u(oe,{label:"Log out",run:async()=>{Cr().length&&!await Ie("Log out, and throw away the drafts that you have not saved?","Log out")||(await qh(),$h(),history.replaceState(null,"","#/"),n())}})}function Qs({children:n}){return ce().user!==null?null:u(z,{tone:"warn",children:["This server is open, since it has no users. Whoever reaches it can write, and any program on this machine can post ev\
ents and change rules. ",n," ",u("a",{href:"#/users",children:"Add a user"})," to close it."]})}var Ep=25;function Tp({lastError:n,lastDeliveryError:e}){return n&&e?n.time>e.time?n:e:n??e}var Ap={"Errors first":n=>Tp(n)||n.deadLetters?1:0,"Most firings":n=>n.firings,"Most instances":n=>n.openInstances,
"Inactive first":n=>n.active?0:1};function hr({rule:n}){return u(he,{tone:n.active?"good":"plain",children:n.active?"Active":"Inactive"})}function ja({rule:n}){let e=Tp(n);return!e&&!n.deadLetters?null:
u(E,{children:[e&&u("p",{class:"alarm",children:[u(fe,{time:e.time})," ",u(Pe,{text:e.error,most:100})]}),n.deadLetters>0&&u(qa,{rule:n})]})}function qa({rule:{name:n,deadLetters:e}}){return u("a",{href:ge(
"#/deliveries/dead",{rule:n}),children:W(e,"dead letter")})}function Cp(){let n=q(()=>j("rules"),[],2*le),[e,t]=H(""),[i,r]=H("Errors first"),[s,o]=H(Ep),l=Ap[i]??(()=>0),a=(n.data?.items??[]).filter(
({name:c})=>c.toLowerCase().includes(e.trim().toLowerCase())).sort((c,f)=>l(f)-l(c)),h=u("div",{class:"tools",children:[!!n.data?.items.length&&u(E,{children:[u("input",{type:"search","aria-label":"Fi\
nd a rule",placeholder:"Find a rule",onInput:c=>t(c.currentTarget.value)}),u("select",{"aria-label":"Order",onChange:c=>r(c.currentTarget.value),children:Object.keys(Ap).map(c=>u("option",{children:c}))})]}),
u("a",{class:"button primary",href:"#/edit",children:"New rule"})]});return u(ne,{title:"Rules",tools:h,children:u(U,{loaded:n,children:c=>u(E,{children:[u(Yy,{rules:c}),a.length?u(Xy,{rules:a.slice(0,
s)}):c.items.length?u(Y,{children:"No rule has that in its name. Try fewer letters."}):u(Y,{children:["There are no rules yet. ",u("a",{href:"#/edit",children:"Start from an example"}),", or serve fil\
es with ",u("code",{children:"--rules"}),"."]}),a.length>s&&u("p",{class:"tools pager",children:[u("span",{class:"muted",children:[Q(s)," of ",W(a.length,"rule")]}),u("button",{onClick:()=>o(s+4*Ep),children:"\
Show more"})]})]})})})}function Yy({rules:{reloadError:n,warnings:e}}){return u(E,{children:[n&&u(z,{tone:"bad",children:[u("p",{children:"The rule files are wrong, so the rules from before still run.\
 Mend them and save."}),u("pre",{children:n})]}),e.length>0&&u("details",{class:"notice warn",children:[u("summary",{children:W(e.length,"warning")}),e.map(t=>u("p",{children:t}))]})]})}function Xy({rules:n}){
return u(re,{rows:n,id:e=>e.name,columns:{Rule:e=>u(Le,{name:e.name}),Kind:e=>e.kind,State:e=>u(hr,{rule:e}),"#Firings":e=>Q(e.firings),"#Instances":e=>e.kind==="Complex"&&Q(e.openInstances),"Last err\
or":e=>u(ja,{rule:e})}})}var[za,Jy]=[60,4];function _p(){let n=me([]),e=async()=>{let i=await j("status");return n.current=[...n.current,i].slice(-za),i},t=(i,r,s)=>u(Qy,{title:i,note:s,readings:n.current,total:r});return u(E,
{children:[u(X,{title:"Overview"}),u(Qs,{}),u(U,{loaded:q(e,[],le),children:i=>u(E,{children:[u(tb,{status:i}),u("div",{class:"tiles",children:[t("Writes","commit",`last commit ${Q(i.commit)}`),t("Fir\
ings","firings",`${Q(i.firings)} by the present rules`),t("Deliveries","delivered",`${W(i.failed,"attempt")} failed`),u(Zy,{status:i}),u(eb,{status:i})]})]})}),u(Cp,{})]})}function Qy(n){let{title:e,note:t,
readings:i,total:r}=n,s=(f,d)=>f?.isWhole&&d?.isWhole&&f!==d?Math.max(d[r]-f[r],0)*1e3/(Date.parse(d.time)-Date.parse(f.time)):0,o=i.slice(1).map((f,d)=>s(i[d],f)),[l,a]=[Math.max(...o,1),za-1-o.length],
h=o.map((f,d)=>`${a+d},${21-20*f/l}`),c=s(i.at(-Jy)??i[0],i.at(-1));return u("div",{class:"tile",children:[u("h2",{children:e}),u("p",{children:[u("strong",{children:o.length?Q(c):"\u2013"})," a secon\
d"]}),u("svg",{viewBox:`0 0 ${za-2} 22`,preserveAspectRatio:"none","aria-hidden":"true",children:u("polyline",{points:h.join(" ")})}),u("p",{class:"muted",children:t})]})}function Zy({status:n}){return u(
"div",{class:"tile",children:[u("h2",{children:"Backlog"}),u("a",{href:"#/deliveries",children:[u("strong",{children:Q(n.pending)})," pending"]}),u("a",{href:"#/deliveries/dead",class:n.dead?"alarm":void 0,
children:[u("strong",{children:Q(n.dead)})," dead"]})]})}function eb({status:{store:n,diskFull:e,limits:t}}){let i=!n.error&&!e;return u("div",{class:"tile",children:[u("h2",{children:"Store"}),u("p",
{children:u(he,{tone:i?"good":"bad",children:i?"Healthy":"Takes no writes"})}),u("p",{children:[n.upstream??"Embedded",", served at ",u("code",{children:["/",ce().dataset]})]}),u("p",{class:"muted",children:[
Q((t["max-memory"]?.used??0)/1e6)," MB of memory"]})]})}function tb({status:n}){let{store:e,diskFull:t,isWhole:i,actions:r,limits:s}=n,o=Object.entries(s).filter(([l,{used:a,limit:h}])=>/^max-(?!journal)/.
test(l)&&a>=.8*h);return u(E,{children:[e.error&&u(z,{tone:"bad",children:[Se(e.error),". Check that the store runs at ",e.upstream,"."]}),t&&u(z,{tone:"bad",children:"The disk is full. Free some spac\
e, and writes go on by themselves."}),!i&&u(z,{tone:"warn",children:["Some partitions have no worker, and are missing from these figures."," ",u("a",{href:"#/cluster",children:"See the cluster"}),"."]}),
!r&&u(z,{tone:"warn",children:["Firings are recorded, and no action runs. Start without ",u("code",{children:"--no-actions"})," to send them."]}),o.map(([l,{used:a,limit:h}])=>u(z,{tone:"warn",children:[
u("code",{children:l})," is at ",Q(a)," of ",Q(h),". Raise that setting, or lower the load."]}))]})}var Yp=Object.defineProperty,nb=(n,e,t)=>e in n?Yp(n,e,{enumerable:!0,configurable:!0,writable:!0,value:t}):n[e]=t,ib=(n,e)=>{for(var t in e)Yp(n,t,{get:e[t],enumerable:!0})},rb=(n,e,t)=>nb(n,typeof e!=
"symbol"?e+"":e,t),Za={};ib(Za,{Graph:()=>Lt,alg:()=>th});var sb=Object.defineProperty,Xp=(n,e)=>{for(var t in e)sb(n,t,{get:e[t],enumerable:!0})},eh=class{constructor(n){this._isDirected=!0,this._isMultigraph=
!1,this._isCompound=!1,this._nodes=Object.create(null),this._in=Object.create(null),this._preds=Object.create(null),this._out=Object.create(null),this._sucs=Object.create(null),this._edgeObjs=Object.create(
null),this._edgeLabels=Object.create(null),this._nodeCount=0,this._edgeCount=0,this._defaultNodeLabelFn=()=>{},this._defaultEdgeLabelFn=()=>{},n&&(this._isDirected="directed"in n?n.directed:!0,this._isMultigraph=
"multigraph"in n?n.multigraph:!1,this._isCompound="compound"in n?n.compound:!1),this._isCompound&&(this._parent=Object.create(null),this._children=Object.create(null),this._children["\0"]=Object.create(
null))}isDirected(){return this._isDirected}isMultigraph(){return this._isMultigraph}isCompound(){return this._isCompound}setGraph(n){return this._label=n,this}graph(){return this._label}setDefaultNodeLabel(n){
return typeof n!="function"?this._defaultNodeLabelFn=()=>n:this._defaultNodeLabelFn=n,this}nodeCount(){return this._nodeCount}nodes(){return Object.keys(this._nodes)}sources(){return this.nodes().filter(
n=>this.inEdges(n).length===0)}sinks(){return this.nodes().filter(n=>this.outEdges(n).length===0)}setNodes(n,e){let t=arguments.length>1;return n.forEach(i=>{t?this.setNode(i,e):this.setNode(i)}),this}setNode(n,e){
return n in this._nodes?(arguments.length>1&&(this._nodes[n]=e),this):(this._nodes[n]=arguments.length>1?e:this._defaultNodeLabelFn(n),this._isCompound&&(this._parent[n]="\0",this._children[n]=Object.
create(null),this._children["\0"][n]=!0),this._in[n]=Object.create(null),this._preds[n]=Object.create(null),this._out[n]=Object.create(null),this._sucs[n]=Object.create(null),++this._nodeCount,this)}node(n){
return this._nodes[n]}hasNode(n){return n in this._nodes}removeNode(n){if(n in this._nodes){let e=t=>this.removeEdge(this._edgeObjs[t]);delete this._nodes[n],this._isCompound&&(this._removeFromParentsChildList(
n),delete this._parent[n],this.children(n).forEach(t=>{this.setParent(t)}),delete this._children[n]),Object.keys(this._in[n]).forEach(e),delete this._in[n],delete this._preds[n],Object.keys(this._out[n]).
forEach(e),delete this._out[n],delete this._sucs[n],--this._nodeCount}return this}setParent(n,e){if(!this._isCompound)throw new Error("Cannot set parent in a non-compound graph");if(n+="",e===void 0)e=
"\0";else{e+="";for(let t=e;t!==void 0;t=this.parent(t))if(t===n)throw new Error("Setting "+e+" as parent of "+n+" would create a cycle");this.setNode(e)}return this.setNode(n),this._removeFromParentsChildList(
n),this._parent[n]=e,this._children[e][n]=!0,this}parent(n){if(this._isCompound){let e=this._parent[n];if(e!=="\0")return e}}children(n="\0"){if(this._isCompound){let e=this._children[n];if(e)return Object.
keys(e)}else{if(n==="\0")return this.nodes();if(this.hasNode(n))return[]}return[]}predecessors(n){let e=this._preds[n];if(e)return Object.keys(e)}successors(n){let e=this._sucs[n];if(e)return Object.keys(
e)}neighbors(n){let e=this.predecessors(n);if(e){let t=new Set(e),i=this.successors(n);if(i)for(let r of i)t.add(r);return Array.from(t.values())}}isLeaf(n){var e;let t;return this.isDirected()?t=this.
successors(n):t=this.neighbors(n),((e=t?.length)!=null?e:0)===0}filterNodes(n){let e=new this.constructor({directed:this._isDirected,multigraph:this._isMultigraph,compound:this._isCompound});e.setGraph(
this.graph()),Object.entries(this._nodes).forEach(([r,s])=>{n(r)&&e.setNode(r,s)}),Object.values(this._edgeObjs).forEach(r=>{e.hasNode(r.v)&&e.hasNode(r.w)&&e.setEdge(r,this.edge(r))});let t=Object.create(
null),i=r=>{let s=this.parent(r);return s==null||e.hasNode(s)?(t[r]=s,s):s in t?t[s]:i(s)};return this._isCompound&&e.nodes().forEach(r=>e.setParent(r,i(r))),e}setDefaultEdgeLabel(n){return typeof n!=
"function"?this._defaultEdgeLabelFn=()=>n:this._defaultEdgeLabelFn=n,this}edgeCount(){return this._edgeCount}edges(){return Object.values(this._edgeObjs)}setPath(n,e){if(n.length===0)return this;let t=arguments.
length>1;return n.reduce((i,r)=>(t?this.setEdge(i,r,e):this.setEdge(i,r),r)),this}setEdge(n,e,t,i){let r,s,o,l,a=!1;typeof n=="object"&&n!==null&&"v"in n?(r=n.v,s=n.w,o=n.name,arguments.length===2&&(l=
e,a=!0)):(r=n,s=e,o=i,arguments.length>2&&(l=t,a=!0)),r=""+r,s=""+s,o!==void 0&&(o=""+o);let h=cr(this._isDirected,r,s,o);if(h in this._edgeLabels)return a&&(this._edgeLabels[h]=l),this;if(o!==void 0&&
!this._isMultigraph)throw new Error("Cannot set a named edge when isMultigraph = false");this.setNode(r),this.setNode(s),this._edgeLabels[h]=a?l:this._defaultEdgeLabelFn(r,s,o);let c=ob(this._isDirected,
r,s,o);return r=c.v,s=c.w,Object.freeze(c),this._edgeObjs[h]=c,Op(this._preds[s],r),Op(this._sucs[r],s),this._in[s][h]=c,this._out[r][h]=c,this._edgeCount++,this}edge(n,e,t){let i=arguments.length===1?
Ua(this._isDirected,n):cr(this._isDirected,n,e,t);return this._edgeLabels[i]}edgeAsObj(n,e,t){let i=arguments.length===1?this.edge(n):this.edge(n,e,t);return typeof i!="object"||i===null?{label:i}:i}hasEdge(n,e,t){
return(arguments.length===1?Ua(this._isDirected,n):cr(this._isDirected,n,e,t))in this._edgeLabels}removeEdge(n,e,t){let i=arguments.length===1?Ua(this._isDirected,n):cr(this._isDirected,n,e,t),r=this.
_edgeObjs[i];if(r){let s=r.v,o=r.w;delete this._edgeLabels[i],delete this._edgeObjs[i],Rp(this._preds[o],s),Rp(this._sucs[s],o),delete this._in[o][i],delete this._out[s][i],this._edgeCount--}return this}inEdges(n,e){
return this.isDirected()?this.filterEdges(this._in[n],n,e):this.nodeEdges(n,e)}outEdges(n,e){return this.isDirected()?this.filterEdges(this._out[n],n,e):this.nodeEdges(n,e)}nodeEdges(n,e){if(n in this.
_nodes)return this.filterEdges(Object.assign(Object.create(null),this._in[n],this._out[n]),n,e)}_removeFromParentsChildList(n){delete this._children[this._parent[n]][n]}filterEdges(n,e,t){if(!n)return;
let i=Object.values(n);return t==null?i:i.filter(r=>r.v===e&&r.w===t||r.v===t&&r.w===e)}};function Op(n,e){n[e]?n[e]++:n[e]=1}function Rp(n,e){n[e]!==void 0&&!--n[e]&&delete n[e]}function cr(n,e,t,i){
let r=""+e,s=""+t;if(!n&&r>s){let o=r;r=s,s=o}return r+""+s+""+(i===void 0?"\0":i)}function ob(n,e,t,i){let r=""+e,s=""+t;if(!n&&r>s){let l=r;r=s,s=l}let o={v:r,w:s};return i!=null&&(o.name=i),o}function Ua(n,e){
return cr(n,e.v,e.w,e.name)}var lb={};Xp(lb,{read:()=>ub,write:()=>ab});function ab(n){let e={options:{directed:n.isDirected(),multigraph:n.isMultigraph(),compound:n.isCompound()},nodes:hb(n),edges:cb(
n)},t=n.graph();return t!==void 0&&(e.value=structuredClone(t)),e}function hb(n){return n.nodes().map(e=>{let t=n.node(e),i=n.parent(e),r={v:e};return t!==void 0&&(r.value=t),i!==void 0&&(r.parent=i),
r})}function cb(n){return n.edges().map(e=>{let t=n.edge(e),i={v:e.v,w:e.w};return e.name!==void 0&&(i.name=e.name),t!==void 0&&(i.value=t),i})}function ub(n){let e=new eh(n.options);return n.value!==
void 0&&e.setGraph(n.value),n.nodes.forEach(t=>{e.setNode(t.v,t.value),t.parent!=null&&e.setParent(t.v,t.parent)}),n.edges.forEach(t=>{e.setEdge({v:t.v,w:t.w,name:t.name},t.value)}),e}var th={};Xp(th,
{CycleException:()=>eo,bellmanFord:()=>Jp,components:()=>pb,dijkstra:()=>Zs,dijkstraAll:()=>vb,findCycles:()=>yb,floydWarshall:()=>xb,isAcyclic:()=>Sb,postorder:()=>Cb,preorder:()=>_b,prim:()=>Ob,shortestPaths:()=>Rb,
tarjan:()=>Zp,topsort:()=>tm});var fb=()=>1;function Jp(n,e,t,i){return db(n,String(e),t||fb,i||function(r){var s;return(s=n.outEdges(r))!=null?s:[]})}function db(n,e,t,i){let r=Object.create(null),s,
o=0,l=n.nodes(),a=function(f,d){let p=f.v===d?f.w:f.v,m=r[d],g=r[p];if(!m||!g)return;let v=t(f);m.distance+v<g.distance&&(r[p]={distance:m.distance+v,predecessor:d},s=!0)},h=function(){l.forEach(function(f){
i(f).forEach(function(d){a(d,f)})})};l.forEach(function(f){let d=f===e?0:Number.POSITIVE_INFINITY;r[f]={distance:d,predecessor:""}});let c=l.length;for(let f=1;f<c&&(s=!1,o++,h(),!!s);f++);if(o===c-1&&
(s=!1,h(),s))throw new Error("The graph contains a negative weight cycle");return r}function pb(n){let e=new Set,t=[],i;function r(s){var o,l;e.has(s)||(e.add(s),i.push(s),(o=n.successors(s))==null||o.
forEach(r),(l=n.predecessors(s))==null||l.forEach(r))}return n.nodes().forEach(function(s){i=[],r(s),i.length&&t.push(i)}),t}var Qp=class{constructor(){this._arr=[],this._keyIndices=new Map}size(){return this.
_arr.length}keys(){return this._arr.map(n=>n.key)}has(n){return this._keyIndices.has(String(n))}priority(n){let e=this._keyIndices.get(String(n));if(e!==void 0)return this._arr[e].priority}min(){if(this.
size()===0)throw new Error("Queue underflow");return this._arr[0].key}add(n,e){let t=this._keyIndices,i=String(n);if(!t.has(i)){let r=this._arr,s=r.length;return t.set(i,s),r.push({key:i,priority:e}),
this._decrease(s),!0}return!1}removeMin(){if(this.size()===0)throw new Error("Queue underflow");this._swap(0,this._arr.length-1);let n=this._arr.pop();return this._keyIndices.delete(n.key),this._heapify(
0),n.key}decrease(n,e){let t=this._keyIndices.get(String(n));if(t===void 0)throw new Error(`Key not found: ${n}`);let i=this._arr[t].priority;if(e>i)throw new Error(`New priority is greater than curre\
nt priority. Key: ${n} Old: ${i} New: ${e}`);this._arr[t].priority=e,this._decrease(t)}_heapify(n){let e=this._arr,t=2*n,i=t+1,r=n;t<e.length&&(r=e[t].priority<e[r].priority?t:r,i<e.length&&(r=e[i].priority<
e[r].priority?i:r),r!==n&&(this._swap(n,r),this._heapify(r)))}_decrease(n){let e=this._arr,t=e[n].priority,i;for(;n!==0&&(i=n>>1,!(e[i].priority<t));)this._swap(n,i),n=i}_swap(n,e){let t=this._arr,i=this.
_keyIndices,r=t[n],s=t[e];t[n]=s,t[e]=r,i.set(s.key,n),i.set(r.key,e)}},mb=()=>1;function Zs(n,e,t,i){let r=function(s){var o;return(o=n.outEdges(s))!=null?o:[]};return gb(n,String(e),t||mb,i||r)}function gb(n,e,t,i){
let r=Object.create(null),s=new Qp,o,l,a=function(h){let c=h.v!==o?h.v:h.w,f=r[c];if(!f)return;let d=t(h),p=l.distance+d;if(d<0)throw new Error("dijkstra does not allow negative edge weights. Bad edge\
: "+h+" Weight: "+d);p<f.distance&&(f.distance=p,f.predecessor=o,s.decrease(c,p))};for(n.nodes().forEach(function(h){let c=h===e?0:Number.POSITIVE_INFINITY;r[h]={distance:c,predecessor:""},s.add(h,c)});s.
size()>0;){o=s.removeMin();let h=r[o];if(!h||h.distance===Number.POSITIVE_INFINITY)break;l=h,i(o).forEach(a)}return r}function vb(n,e,t){return n.nodes().reduce(function(i,r){return i[r]=Zs(n,r,e,t),i},
Object.create(null))}function Zp(n){return em(n,(e,t)=>{var i;(i=n.successors(t))==null||i.forEach(r=>e(r))})}function wb(n){return em(n,(e,t,i)=>{var r;(r=n.nodeEdges(t))==null||r.forEach(s=>{s!==i&&
e(s.v===t?s.w:s.v,s)})})}function em(n,e){let t=0,i=[],r=new Map,s=[];function o(l,a){let h={onStack:!0,lowlink:t,index:t++};if(r.set(l,h),i.push(l),e((c,f)=>{if(r.has(c)){let d=r.get(c);d!=null&&d.onStack&&
(h.lowlink=Math.min(h.lowlink,d.index))}else{o(c,f);let d=r.get(c);d&&(h.lowlink=Math.min(h.lowlink,d.lowlink))}},l,a),h.lowlink===h.index){let c=[],f;do{f=i.pop();let d=r.get(f);d&&(d.onStack=!1),c.push(
f)}while(l!==f);s.push(c)}}return n.nodes().forEach(function(l){r.has(l)||o(l)}),s}function yb(n){let e;return n.isDirected()?e=Zp(n):e=wb(n),e.filter(function(t){var i;let r=t[0];return r?t.length>1||
t.length===1&&((i=n.outEdges(r,r))!=null?i:[]).length>0:!1})}var bb=()=>1;function xb(n,e,t){return kb(n,e||bb,t||function(i){var r;return(r=n.outEdges(i))!=null?r:[]})}function kb(n,e,t){let i=Object.
create(null),r=n.nodes();return r.forEach(function(s){let o=Object.create(null);i[s]=o,o[s]={distance:0,predecessor:""},r.forEach(function(l){s!==l&&(o[l]={distance:Number.POSITIVE_INFINITY,predecessor:""})}),
t(s).forEach(function(l){let a=l.v===s?l.w:l.v,h=e(l),c=o[a];(!c||h<c.distance)&&(o[a]={distance:h,predecessor:s})})}),r.forEach(function(s){let o=i[s];o&&r.forEach(function(l){let a=i[l];a&&r.forEach(
function(h){let c=a[s],f=o[h],d=a[h];if(c&&f&&d){let p=c.distance+f.distance;p<d.distance&&(d.distance=p,d.predecessor=f.predecessor)}})})}),i}var eo=class extends Error{constructor(n){super(n),this.name=
"CycleException"}};function tm(n){let e=new Set,t=new Set,i=[];function r(s){var o;if(t.has(s))throw new eo;e.has(s)||(t.add(s),e.add(s),(o=n.predecessors(s))==null||o.forEach(r),t.delete(s),i.push(s))}
if(n.sinks().forEach(r),e.size!==n.nodeCount())throw new eo;return i}function Sb(n){if(n.isDirected()){try{tm(n)}catch(e){if(e instanceof eo)return!1;throw e}return!0}return Eb(n)}function Eb(n){let e=new Set;
function t(i,r){var s;e.add(i);for(let o of(s=n.nodeEdges(i))!=null?s:[]){if(o===r)continue;let l=o.v===i?o.w:o.v;if(e.has(l)||t(l,o))return!0}return!1}for(let i of n.nodes())if(!e.has(i)&&t(i))return!1;
return!0}function Ab(n,e,t,i,r){Array.isArray(e)||(e=[e]);let s=(l=>{var a;return(a=n.isDirected()?n.successors(l):n.neighbors(l))!=null?a:[]}),o=new Set;return e.forEach(function(l){if(!n.hasNode(l))
throw new Error("Graph does not have node: "+l);r=Tb(l,t==="post",o,s,i,r)}),r}function Tb(n,e,t,i,r,s){if(t.has(n))return s;let o=[],l=a=>{t.add(a),e||(s=r(s,a)),o.push({node:a,neighbors:i(a),next:0})};
for(l(n);o.length>0;){let a=o[o.length-1];if(a.next<a.neighbors.length){let h=a.neighbors[a.next++];t.has(h)||l(h)}else o.pop(),e&&(s=r(s,a.node))}return s}function nm(n,e,t){return Ab(n,e,t,function(i,r){
return i.push(r),i},[])}function Cb(n,e){return nm(n,e,"post")}function _b(n,e){return nm(n,e,"pre")}function Ob(n,e){var t;let i=new eh({directed:!1}),r=new Map,s=new Qp,o;function l(c){let f=c.v===o?
c.w:c.v,d=s.priority(f);if(d!==void 0){let p=e(c);p<d&&(r.set(f,o),s.decrease(f,p))}}if(n.nodeCount()===0)return i;n.nodes().forEach(function(c){s.add(c,Number.POSITIVE_INFINITY),i.setNode(c)});let a=n.
nodes()[0];a!==void 0&&s.decrease(a,0);let h=!1;for(;s.size()>0;){if(o=s.removeMin(),r.has(o))i.setEdge(o,r.get(o));else{if(h)throw new Error("Input graph is not connected: "+n);h=!0}(t=n.nodeEdges(o))==
null||t.forEach(l)}return i}function Rb(n,e,t,i){return Mb(n,e,t,i??(r=>{var s;return(s=n.outEdges(r))!=null?s:[]}))}function Mb(n,e,t,i){if(t===void 0)return Zs(n,e,t,i);let r=!1,s=n.nodes();for(let o=0;o<
s.length;o++){let l=s[o];if(l===void 0)continue;let a=i(l);for(let h=0;h<a.length;h++){let c=a[h];c&&t(c)<0&&(r=!0)}if(r)return Jp(n,e,t,i)}return Zs(n,e,t,i)}var Lt=eh;function fi(n,e,t,i){let r=i;for(;n.
hasNode(r);)r=nh(i);return t.dummy=e,n.setNode(r,t),r}function Nb(n){let e=new Lt().setGraph(n.graph());return n.nodes().forEach(t=>e.setNode(t,n.node(t))),n.edges().forEach(t=>{let i=e.edge(t.v,t.w)||
{weight:0,minlen:1},r=n.edge(t);e.setEdge(t.v,t.w,{weight:i.weight+r.weight,minlen:Math.max(i.minlen,r.minlen)})}),e}function im(n){let e=new Lt({multigraph:n.isMultigraph()}).setGraph(n.graph());return n.
nodes().forEach(t=>{n.children(t).length||e.setNode(t,n.node(t))}),n.edges().forEach(t=>{e.setEdge(t,n.edge(t))}),e}function Mp(n,e){let t=n.x,i=n.y,r=e.x-t,s=e.y-i,o=n.width/2,l=n.height/2;if(!r&&!s)
throw new Error("Not possible to find intersection inside of the rectangle");let a,h;return r===0||Math.abs(s)*o>Math.abs(r)*l?(s<0&&(l=-l),a=l*r/s,h=l):(r<0&&(o=-o),a=o,h=o*s/r),{x:t+a,y:i+h}}function no(n){
let e=ur(sm(n)+1).map(()=>[]);return n.nodes().forEach(t=>{let i=n.node(t),r=i.rank;r!==void 0&&(e[r]||(e[r]=[]),e[r][i.order]=t)}),e}function Db(n){let e=n.nodes().map(i=>{let r=n.node(i).rank;return r===
void 0?Number.MAX_VALUE:r}),t=Pt(Math.min,e);n.nodes().forEach(i=>{let r=n.node(i);Object.hasOwn(r,"rank")&&(r.rank-=t)})}function Pb(n){let e=n.nodes().map(o=>n.node(o).rank).filter(o=>o!==void 0),t=Pt(
Math.min,e),i=[];n.nodes().forEach(o=>{let l=n.node(o).rank-t;i[l]||(i[l]=[]),i[l].push(o)});let r=0,s=n.graph().nodeRankFactor;Array.from(i).forEach((o,l)=>{o===void 0&&l%s!==0?--r:o!==void 0&&r&&o.forEach(
a=>n.node(a).rank+=r)})}function Np(n,e,t,i){let r={width:0,height:0};return arguments.length>=4&&(r.rank=t,r.order=i),fi(n,"border",r,e)}function Lb(n,e=rm){let t=[];for(let i=0;i<n.length;i+=e){let r=n.
slice(i,i+e);t.push(r)}return t}var rm=65535;function Pt(n,e){if(e.length>rm){let t=Lb(e);return n(...t.map(i=>n(...i)))}else return n(...e)}function sm(n){let e=n.nodes().map(t=>{let i=n.node(t).rank;
return i===void 0?Number.MIN_VALUE:i});return Pt(Math.max,e)}function Ib(n,e){let t={lhs:[],rhs:[]};return n.forEach(i=>{e(i)?t.lhs.push(i):t.rhs.push(i)}),t}function Bb(n,e){return e()}var Fb=0;function nh(n){let e=++Fb;return n+(""+e)}function ur(n,e,t=1){e==null&&(e=n,n=0);let i=s=>s<e;t<0&&(i=s=>e<s);let r=[];for(let s=n;i(s);s+=t)r.push(s);return r}function to(n,e){
let t={};for(let i of e)n[i]!==void 0&&(t[i]=n[i]);return t}function io(n,e){let t;return typeof e=="string"?t=i=>i[e]:t=e,Object.entries(n).reduce((i,[r,s])=>(i[r]=t(s,r),i),Object.create(null))}var ro="\
\0";function om(n,e,t){var i,r,s,o,l,a;if(!(n&&e&&t&&e.dummy==="edge"&&t.dummy==="edge"&&e.edgeObj&&t.edgeObj&&Object.hasOwn(n,e.edgeObj.v)&&n[e.edgeObj.v]&&Object.hasOwn(n,t.edgeObj.v)&&n[t.edgeObj.v]&&
Object.hasOwn(n,e.edgeObj.w)&&n[e.edgeObj.w]&&Object.hasOwn(n,t.edgeObj.w)&&n[t.edgeObj.w]))return 0;let h=!0;e.edgeObj.w===t.edgeObj.w&&(h=!1);let c=h?((r=(i=n[e.edgeObj.v])==null?void 0:i.rank)!=null?
r:NaN)+1:((o=(s=n[e.edgeObj.w])==null?void 0:s.rank)!=null?o:NaN)-1,f=Object.entries(n).find(g=>{var v,w;return((v=g[1].edgeObj)==null?void 0:v.v)===e.edgeObj.v&&((w=g[1].edgeObj)==null?void 0:w.w)===
e.edgeObj.w&&g[1].rank===c}),d=Object.entries(n).find(g=>{var v,w;return((v=g[1].edgeObj)==null?void 0:v.v)===t.edgeObj.v&&((w=g[1].edgeObj)==null?void 0:w.w)===t.edgeObj.w&&g[1].rank===c});if(!f||!d)
return 0;let p=(l=f[1].order)!=null?l:NaN,m=(a=d[1].order)!=null?a:NaN;return isNaN(p-m)?0:p-m}var Vb=class{constructor(){rb(this,"_sentinel");let n={};n._next=n._prev=n,this._sentinel=n}dequeue(){let n=this._sentinel,e=n._prev;if(e!==n)return Dp(e),e}enqueue(n){let e=this._sentinel;n._prev&&n.
_next&&Dp(n),n._next=e._next,e._next._prev=n,e._next=n,n._prev=e}toString(){let n=[],e=this._sentinel,t=e._prev;for(;t!==e;)n.push(JSON.stringify(t,Hb)),t=t._prev;return"["+n.join(", ")+"]"}};function Dp(n){
n._prev._next=n._next,n._next._prev=n._prev,delete n._next,delete n._prev}function Hb(n,e){if(n!=="_next"&&n!=="_prev")return e}var Wb=Vb,$b=()=>1;function jb(n,e){if(n.nodeCount()<=1)return[];let t=zb(
n,e||$b);return qb(t.graph,t.buckets,t.zeroIdx).flatMap(i=>n.outEdges(i.v,i.w)||[])}function qb(n,e,t){var i;let r=[],s=e[e.length-1],o=e[0],l;for(;n.nodeCount();){for(;l=o.dequeue();)Ga(n,e,t,l);for(;l=
s.dequeue();)Ga(n,e,t,l);if(n.nodeCount()){for(let a=e.length-2;a>0;--a)if(l=(i=e[a])==null?void 0:i.dequeue(),l){r=r.concat(Ga(n,e,t,l,!0)||[]);break}}}return r}function Ga(n,e,t,i,r){let s=[],o=r?s:
void 0;return(n.inEdges(i.v)||[]).forEach(l=>{let a=n.edge(l),h=n.node(l.v);r&&s.push({v:l.v,w:l.w}),h.out-=a,Qa(e,t,h)}),(n.outEdges(i.v)||[]).forEach(l=>{let a=n.edge(l),h=l.w,c=n.node(h);c.in-=a,Qa(
e,t,c)}),n.removeNode(i.v),o}function zb(n,e){let t=new Lt,i=0,r=0;n.nodes().forEach(l=>{t.setNode(l,{v:l,in:0,out:0})}),n.edges().forEach(l=>{let a=t.edge(l.v,l.w)||0,h=e(l),c=a+h;t.setEdge(l.v,l.w,c);
let f=t.node(l.v),d=t.node(l.w);r=Math.max(r,f.out+=h),i=Math.max(i,d.in+=h)});let s=Ub(r+i+3).map(()=>new Wb),o=i+1;return t.nodes().forEach(l=>{Qa(s,o,t.node(l))}),{graph:t,buckets:s,zeroIdx:o}}function Qa(n,e,t){
var i,r,s;t.out?t.in?(s=n[t.out-t.in+e])==null||s.enqueue(t):(r=n[n.length-1])==null||r.enqueue(t):(i=n[0])==null||i.enqueue(t)}function Ub(n){let e=[];for(let t=0;t<n;t++)e.push(t);return e}function Gb(n,e){
(n.graph().acyclicer==="greedy"?jb(n,t(n)):Kb(n,e??null)).forEach(i=>{let r=n.edge(i);n.removeEdge(i),r.forwardName=i.name,r.reversed=!0,n.setEdge(i.w,i.v,r,nh("rev"))});function t(i){return r=>i.edge(
r).weight}}function Kb(n,e){let t=[],i=new Set,r=new Set;function s(a){r.has(a)||(r.add(a),i.add(a),n.outEdges(a).forEach(h=>{i.has(h.w)?t.push(h):s(h.w)}),i.delete(a))}function o(a){var h;r.has(a)||(r.
add(a),i.add(a),(h=n.outEdges(a))==null||h.forEach(c=>{var f,d;i.has(c.w)||((f=e.node(a))==null?void 0:f.rank)>((d=e.node(c.w))==null?void 0:d.rank)&&Xb(n,c.w,c)?t.push(c):o(c.w)}),i.delete(a))}let l=s;
return e&&typeof e.node=="function"&&(l=o),n.sources().forEach(l),n.nodes().forEach(l),t}function Yb(n){n.edges().forEach(e=>{let t=n.edge(e);if(t.reversed){n.removeEdge(e);let i=t.forwardName;delete t.
reversed,delete t.forwardName,n.setEdge(e.w,e.v,t,i)}})}function Xb(n,e,t){let i=new Set;function r(s){var o;if(n.sources().includes(s))return!0;i.add(s);for(let l of(o=n.inEdges(s))!=null?o:[])if(!(l.
v===t.v&&l.w===t.w)&&!i.has(l.v)&&r(l.v))return!0;return!1}return r(e)}function Jb(n){n.graph().dummyChains=[],n.edges().forEach(e=>Qb(n,e))}function Qb(n,e){let t=e.v,i=n.node(t).rank,r=e.w,s=n.node(
r).rank,o=e.name,l=n.edge(e),a=l.labelRank;if(s===i+1)return;n.removeEdge(e);let h,c,f;for(f=0,++i;i<s;++f,++i)l.points=[],c={width:0,height:0,edgeLabel:l,edgeObj:e,rank:i},h=fi(n,"edge",c,"_d"),i===a&&
(c.width=l.width,c.height=l.height,c.dummy="edge-label",c.labelpos=l.labelpos),n.setEdge(t,h,{weight:l.weight},o),f===0&&n.graph().dummyChains.push(h),t=h;n.setEdge(t,r,{weight:l.weight},o)}function Zb(n){
n.graph().dummyChains.forEach(e=>{let t=n.node(e),i=t.edgeLabel,r;for(n.setEdge(t.edgeObj,i);t.dummy;)r=n.successors(e)[0],n.removeNode(e),i.points.push({x:t.x,y:t.y}),t.dummy==="edge-label"&&(i.x=t.x,
i.y=t.y,i.width=t.width,i.height=t.height),e=r,t=n.node(e)})}function ih(n){let e=new Set;function t(i){let r=n.node(i);if(e.has(i))return r.rank;e.add(i);let s=n.outEdges(i),o=s?s.map(a=>a==null?Number.
POSITIVE_INFINITY:t(a.w)-n.edge(a).minlen):[],l=Pt(Math.min,o);return l===Number.POSITIVE_INFINITY&&(l=0),r.rank=l}n.sources().forEach(t)}function ui(n,e){return n.node(e.w).rank-n.node(e.v).rank-n.edge(
e).minlen}var lm=ex;function ex(n){let e=new Lt({directed:!1}),t=n.nodes();if(t.length===0)throw new Error("Graph must have at least one node");let i=t[0],r=n.nodeCount();e.setNode(i,{});let s,o;for(;tx(
e,n)<r&&(s=nx(e,n),!!s);)o=e.hasNode(s.v)?ui(n,s):-ui(n,s),ix(e,n,o);return e}function tx(n,e){function t(i){let r=e.nodeEdges(i);r&&r.forEach(s=>{let o=s.v,l=i===o?s.w:o;!n.hasNode(l)&&!ui(e,s)&&(n.setNode(
l,{}),n.setEdge(i,l,{}),t(l))})}return n.nodes().forEach(t),n.nodeCount()}function nx(n,e){return e.edges().reduce((t,i)=>{let r=Number.POSITIVE_INFINITY;return n.hasNode(i.v)!==n.hasNode(i.w)&&(r=ui(
e,i)),r<t[0]?[r,i]:t},[Number.POSITIVE_INFINITY,null])[1]}function ix(n,e,t){n.nodes().forEach(i=>e.node(i).rank+=t)}var{preorder:rx,postorder:sx}=th,ox=Mn;Mn.initLowLimValues=sh;Mn.initCutValues=rh;Mn.
calcCutValue=am;Mn.leaveEdge=cm;Mn.enterEdge=um;Mn.exchangeEdges=fm;function Mn(n){n=Nb(n),ih(n);let e=lm(n);sh(e),rh(e,n);let t,i;for(;t=cm(e);)i=um(e,n,t),fm(e,n,t,i)}function rh(n,e){let t=sx(n,n.nodes());
t=t.slice(0,t.length-1),t.forEach(i=>lx(n,e,i))}function lx(n,e,t){let i=n.node(t).parent,r=n.edge(t,i);r.cutvalue=am(n,e,t)}function am(n,e,t){let i=n.node(t).parent,r=!0,s=e.edge(t,i),o;s||(r=!1,s=e.
edge(i,t)),o=s.weight;let l=e.inEdges(t)||[],a=e.outEdges(t)||[],h=l.length,c=h+a.length;for(let f=0;f<c;f++){let d=f<h?l[f]:a[f-h],p=d.v===t;if(f>=h&&d.w===t)continue;let m=p?d.w:d.v;if(m!==i){let g=p===
r,v=e.edge(d).weight;o+=g?v:-v;let w=n.edge(t,m);if(w){let b=w.cutvalue;o+=g?-b:b}}}return o}function sh(n,e){arguments.length<2&&(e=n.nodes()[0]),hm(n,new Set,1,e)}function hm(n,e,t,i,r){let s=t,o=n.
node(i);e.add(i);let l=n.neighbors(i);return l&&l.forEach(a=>{e.has(a)||(t=hm(n,e,t,a,i))}),o.low=s,o.lim=t++,r?o.parent=r:delete o.parent,t}function cm(n){return n.edges().find(e=>n.edge(e).cutvalue<
0)}function um(n,e,t){let i=t.v,r=t.w;e.hasEdge(i,r)||(i=t.w,r=t.v);let s=n.node(i),o=n.node(r),l=s,a=!1;return s.lim>o.lim&&(l=o,a=!0),e.edges().filter(h=>a===Pp(n,n.node(h.v),l)&&a!==Pp(n,n.node(h.w),
l)).reduce((h,c)=>ui(e,c)<ui(e,h)?c:h)}function fm(n,e,t,i){let r=t.v,s=t.w;n.removeEdge(r,s),n.setEdge(i.v,i.w,{}),sh(n),rh(n,e),ax(n,e)}function ax(n,e){let t=n.nodes().find(r=>!n.node(r).parent);if(!t)
return;let i=rx(n,[t]);i=i.slice(1),i.forEach(r=>{let s=n.node(r).parent,o=e.edge(r,s),l=!1;o||(o=e.edge(s,r),l=!0),e.node(r).rank=e.node(s).rank+(l?o.minlen:-o.minlen)})}function Pp(n,e,t){return t.low<=
e.lim&&e.lim<=t.lim}var hx=cx;function cx(n){let e=n.graph().ranker;if(typeof e=="function")return e(n);switch(e){case"network-simplex":Lp(n);break;case"tight-tree":fx(n);break;case"longest-path":ux(n);
break;case"none":break;default:Lp(n)}}var ux=ih;function fx(n){ih(n),lm(n)}function Lp(n){ox(n)}var dx=px;function px(n){let e=gx(n),t=n.graph();Array.isArray(t.dummyChains)&&t.dummyChains.forEach(i=>{
let r=n.node(i),s=r.edgeObj,o=mx(n,e,s.v,s.w),l=o.path,a=o.lca,h=0,c=l[h],f=!0;for(;i!==s.w;){if(r=n.node(i),f){for(;(c=l[h])!==a&&n.node(c).maxRank<r.rank;)h++;c===a&&(f=!1)}if(!f){for(;h<l.length-1&&
n.node(l[h+1]).minRank<=r.rank;)h++;c=l[h]}c!==void 0&&n.setParent(i,c),i=n.successors(i)[0]}})}function mx(n,e,t,i){let r=[],s=[],o=Math.min(e.get(t).low,e.get(i).low),l=Math.max(e.get(t).lim,e.get(i).
lim),a;a=t;do a=n.parent(a),r.push(a);while(a&&(e.get(a).low>o||l>e.get(a).lim));let h=a,c=i;for(;(c=n.parent(c))!==h;)s.push(c);return{path:r.concat(s.reverse()),lca:h}}function gx(n){let e=new Map,t=0;
function i(r){let s=t;n.children(r).forEach(i),e.set(r,{low:s,lim:t++})}return n.children(ro).forEach(i),e}function vx(n){let e=fi(n,"root",{},"_root"),t=wx(n),i=Array.from(t.values()),r=Pt(Math.max,i)-
1,s=2*r+1;n.graph().nestingRoot=e,n.edges().forEach(l=>n.edge(l).minlen*=s);let o=yx(n)+1;n.children(ro).forEach(l=>{dm(n,e,s,o,r,t,l)}),n.graph().nodeRankFactor=s}function dm(n,e,t,i,r,s,o){var l;let a=n.
children(o);if(!a.length){o!==e&&n.setEdge(e,o,{weight:0,minlen:t});return}let h=Np(n,"_bt"),c=Np(n,"_bb"),f=n.node(o);n.setParent(h,o),f.borderTop=h,n.setParent(c,o),f.borderBottom=c,a.forEach(d=>{var p;
dm(n,e,t,i,r,s,d);let m=n.node(d),g=m.borderTop?m.borderTop:d,v=m.borderBottom?m.borderBottom:d,w=m.borderTop?i:2*i,b=g!==v?1:r-((p=s.get(o))!=null?p:0)+1;n.setEdge(h,g,{weight:w,minlen:b,nestingEdge:!0}),
n.setEdge(v,c,{weight:w,minlen:b,nestingEdge:!0})}),n.parent(o)||n.setEdge(e,h,{weight:0,minlen:r+((l=s.get(o))!=null?l:0)})}function wx(n){let e=new Map;function t(i,r){let s=n.children(i);s&&s.length&&
s.forEach(o=>t(o,r+1)),e.set(i,r)}return n.children(ro).forEach(i=>t(i,1)),e}function yx(n){return n.edges().reduce((e,t)=>e+n.edge(t).weight,0)}function bx(n){let e=n.graph();n.removeNode(e.nestingRoot),
delete e.nestingRoot,n.edges().forEach(t=>{n.edge(t).nestingEdge&&n.removeEdge(t)})}var xx=kx;function kx(n){function e(t){let i=n.children(t),r=n.node(t);if(i.length&&i.forEach(e),r&&Object.hasOwn(r,
"minRank")){r.borderLeft=[],r.borderRight=[];for(let s=r.minRank,o=r.maxRank+1;s<o;++s)Ip(n,"borderLeft","_bl",t,r,s),Ip(n,"borderRight","_br",t,r,s)}}n.children(ro).forEach(e)}function Ip(n,e,t,i,r,s){
let o={width:0,height:0,rank:s,borderType:e},l=r[e][s-1],a=fi(n,"border",o,t);r[e][s]=a,n.setParent(a,i),l&&n.setEdge(l,a,{weight:1})}function Sx(n){var e;let t=(e=n.graph().rankdir)==null?void 0:e.toLowerCase();
(t==="lr"||t==="rl")&&pm(n)}function Ex(n){var e;let t=(e=n.graph().rankdir)==null?void 0:e.toLowerCase();(t==="bt"||t==="rl")&&Ax(n),(t==="lr"||t==="rl")&&(Tx(n),pm(n))}function pm(n){n.nodes().forEach(
e=>Bp(n.node(e))),n.edges().forEach(e=>Bp(n.edge(e)))}function Bp(n){let e=n.width;n.width=n.height,n.height=e}function Ax(n){n.nodes().forEach(e=>Ka(n.node(e))),n.edges().forEach(e=>{var t;let i=n.edge(
e);(t=i.points)==null||t.forEach(Ka),Object.hasOwn(i,"y")&&Ka(i)})}function Ka(n){n.y=-n.y}function Tx(n){n.nodes().forEach(e=>Ya(n.node(e))),n.edges().forEach(e=>{var t;let i=n.edge(e);(t=i.points)==
null||t.forEach(Ya),Object.hasOwn(i,"x")&&Ya(i)})}function Ya(n){let e=n.x;n.x=n.y,n.y=e}function Cx(n,e=null){let t=new Set,i=n.nodes().filter(h=>!n.children(h).length),r=i.map(h=>n.node(h).rank),s=Pt(
Math.max,r),o=ur(s+1).map(()=>[]);function l(h){if(t.has(h))return;t.add(h);let c=n.node(h);o[c.rank].push(h);let f=n.successors(h);f&&[...f].sort((d,p)=>a(d,p)).forEach(l)}i.sort((h,c)=>n.node(h).rank-
n.node(c).rank).forEach(l);function a(h,c){let f=n.node(h),d=n.node(c);return om(e,f,d)}return o}function _x(n,e){let t=0;for(let i=1;i<e.length;++i)t+=Ox(n,e[i-1],e[i]);return t}function Ox(n,e,t){let i=new Map;
t.forEach((h,c)=>i.set(h,c));let r=e.flatMap(h=>{let c=n.outEdges(h);return c?c.map(f=>({pos:i.get(f.w),weight:n.edge(f).weight})).sort((f,d)=>f.pos-d.pos):[]}),s=1;for(;s<t.length;)s<<=1;let o=2*s-1;
s-=1;let l=new Array(o).fill(0),a=0;return r.forEach(h=>{let c=h.pos+s;l[c]+=h.weight;let f=0;for(;c>0;)c%2&&(f+=l[c+1]),c=c-1>>1,l[c]+=h.weight;a+=h.weight*f}),a}function Rx(n,e=[]){return e.map(t=>{
let i=n.inEdges(t);if(!i||!i.length)return{v:t};{let r=i.reduce((s,o)=>{let l=n.edge(o),a=n.node(o.v);return{sum:s.sum+l.weight*a.order,weight:s.weight+l.weight}},{sum:0,weight:0});return{v:t,barycenter:r.
sum/r.weight,weight:r.weight}}})}function Mx(n,e){let t=new Map;n.forEach((r,s)=>{let o={indegree:0,in:[],out:[],vs:[r.v],i:s};r.barycenter!==void 0&&(o.barycenter=r.barycenter,o.weight=r.weight),t.set(
r.v,o)}),e.edges().forEach(r=>{let s=t.get(r.v),o=t.get(r.w);s!==void 0&&o!==void 0&&(o.indegree++,s.out.push(o))});let i=Array.from(t.values()).filter(r=>!r.indegree);return Nx(i)}function Nx(n){let e=[];
function t(r){return s=>{s.merged||(s.barycenter===void 0||r.barycenter===void 0||s.barycenter>=r.barycenter)&&Dx(r,s)}}function i(r){return s=>{s.in.push(r),--s.indegree===0&&n.push(s)}}for(;n.length;){
let r=n.pop();e.push(r),r.in.reverse().forEach(t(r)),r.out.forEach(i(r))}return e.filter(r=>!r.merged).map(r=>to(r,["vs","i","barycenter","weight"]))}function Dx(n,e){let t=0,i=0;n.weight&&(t+=n.barycenter*
n.weight,i+=n.weight),e.weight&&(t+=e.barycenter*e.weight,i+=e.weight),n.vs=e.vs.concat(n.vs),n.barycenter=t/i,n.weight=i,n.i=Math.min(e.i,n.i),e.merged=!0}function Px(n,e,t,i,r){let s=Object.create(null),
o=null,l=null,a=r;typeof e=="boolean"?(a=e,s=Object.create(null)):e&&(s=e,o=t??null,l=i??null);let h=Ib(n,w=>Object.hasOwn(w,"barycenter")),c=h.lhs,f=h.rhs.sort((w,b)=>b.i-w.i),d=[],p=0,m=0,g=0;c.sort(
Lx(l,o,!!a));for(let[w,b]of Object.entries(s)){let y=c.findIndex(x=>x.vs[0]===w);c.splice(y+1,0,b)}g=Fp(d,f,g),c.forEach(w=>{g+=w.vs.length,d.push(w.vs),p+=w.barycenter*w.weight,m+=w.weight,g=Fp(d,f,g)});
let v={vs:d.flat(1)};return m&&(v.barycenter=p/m,v.weight=m),v}function Fp(n,e,t){let i;for(;e.length&&(i=e[e.length-1]).i<=t;)e.pop(),n.push(i.vs),t++;return t}function Lx(n,e,t){return(i,r)=>{if(i.barycenter<
r.barycenter)return-1;if(i.barycenter>r.barycenter)return 1;if(n&&(typeof i.vs[0]=="string"||typeof r.vs[0]=="string")){let s=n.node(i.vs[0]),o=n.node(r.vs[0]),l=om(e,s,o);if(l!==0)return l}return t?r.
i-i.i:i.i-r.i}}function mm(n,e,t,i,r){var s,o,l,a,h,c,f,d,p,m,g;let v=null,w=r;typeof i=="boolean"?(w=i,v=null):i!==void 0&&(v=i);let b=n.children(e),y=n.node(e),x=y?y.borderLeft:void 0,k=y?y.borderRight:
void 0,A=new Map;x&&(b=b.filter(C=>C!==x&&C!==k));let S=Rx(n,b);S.forEach(C=>{if(n.children(C.v).length){let _=mm(n,C.v,t,v,w);A.set(C.v,_),Object.hasOwn(_,"barycenter")&&Bx(C,_)}});let T=Mx(S,t);Ix(T,
A);let P=Object.create(null);for(let C=0;C<T.length;C++)for(let _=C+1;_<T.length;_++)if(!(!T[C]||!T[_]||!((s=T[C])!=null&&s.barycenter)||!((o=T[_])!=null&&o.barycenter))&&((l=T[C])==null?void 0:l.barycenter)===
T[_].barycenter){let I=(h=(a=T[C])==null?void 0:a.vs[0])!=null?h:"",B=(f=(c=T[_])==null?void 0:c.vs[0])!=null?f:"",V=n.node(I),ee=n.node(B);if(V.dummy==="edge"&&ee.dummy==="edge"&&((d=V.edgeObj)==null?
void 0:d.v)===((p=ee.edgeObj)==null?void 0:p.v)&&((m=V.edgeObj)==null?void 0:m.w)===((g=ee.edgeObj)==null?void 0:g.w))if(V.edgeLabel.reversed){P[B]=T[C],T.splice(C,1),C--;break}else P[I]||(P[I]=T[_],T.
splice(_,1),_--)}let O=Px(T,P,v,n,w);if(x&&k){O.vs=[x,O.vs,k].flat(1);let C=n.predecessors(x);if(C&&C.length){let _=n.node(C[0]),I=n.predecessors(k),B=n.node(I[0]);Object.hasOwn(O,"barycenter")||(O.barycenter=
0,O.weight=0),O.barycenter=(O.barycenter*O.weight+_.order+B.order)/(O.weight+2),O.weight+=2}}return O}function Ix(n,e){n.forEach(t=>{t.vs=t.vs.flatMap(i=>{let r=e.get(i);return r?r.vs:i})})}function Bx(n,e){
n.barycenter!==void 0?(n.barycenter=(n.barycenter*n.weight+e.barycenter*e.weight)/(n.weight+e.weight),n.weight+=e.weight):(n.barycenter=e.barycenter,n.weight=e.weight)}function Fx(n,e,t,i){i||(i=n.nodes());
let r=Vx(n),s=new Lt({compound:!0}).setGraph({root:r}).setDefaultNodeLabel(o=>n.node(o));return i.forEach(o=>{let l=n.node(o),a=n.parent(o);if(l.rank===e||l.minRank<=e&&e<=l.maxRank){s.setNode(o),s.setParent(
o,a||r);let h=n[t](o);h&&h.forEach(c=>{let f=c.v===o?c.w:c.v,d=s.edge(f,o),p=d!==void 0?d.weight:0;s.setEdge(f,o,{weight:n.edge(c).weight+p})}),Object.hasOwn(l,"minRank")&&s.setNode(o,{borderLeft:l.borderLeft[e],
borderRight:l.borderRight[e]})}}),s}function Vx(n){let e;for(;n.hasNode(e=nh("_root")););return e}function Hx(n,e,t){let i=new Map,r;t.forEach(s=>{let o=n.parent(s),l,a;for(;o;){if(l=n.parent(o),l?(a=
i.get(l),i.set(l,o)):(a=r,r=o),a&&a!==o){e.setEdge(a,o);return}o=l}})}function gm(n,e={},t=null){if(typeof e.customOrder=="function"){e.customOrder(n,gm);return}let i=sm(n),r=Vp(n,ur(1,i+1),"inEdges"),
s=Vp(n,ur(i,-1,-1),"outEdges"),o=Cx(n,t);if(Hp(n,o),e.disableOptimalOrderHeuristic)return;let l=Number.POSITIVE_INFINITY,a,h=e.constraints||[];for(let c=0,f=0;f<4;++c,++f){Wx(c%2?r:s,c%4>=2,h,t),o=no(
n);let d=_x(n,o);d<l?(f=0,a=Object.assign({},o),l=d):d===l&&(a=structuredClone(o))}Hp(n,a)}function Vp(n,e,t){let i=new Map,r=(s,o)=>{i.has(s)||i.set(s,[]),i.get(s).push(o)};for(let s of n.nodes()){let o=n.
node(s);if(typeof o.rank=="number"&&r(o.rank,s),typeof o.minRank=="number"&&typeof o.maxRank=="number")for(let l=o.minRank;l<=o.maxRank;l++)l!==o.rank&&r(l,s)}return e.map(function(s){return Fx(n,s,t,
i.get(s)||[])})}function Wx(n,e,t,i){let r=new Lt;n.forEach(function(s){t.forEach(a=>r.setEdge(a.left,a.right));let o=s.graph().root,l=mm(s,o,r,i,e);l.vs.forEach((a,h)=>s.node(a).order=h),Hx(s,r,l.vs)})}
function Hp(n,e){Object.values(e).forEach(t=>t.forEach((i,r)=>n.node(i).order=r))}function $x(n,e){let t=Object.create(null);function i(r,s){let o=0,l=0,a=r.length,h=s[s.length-1];return s.forEach((c,f)=>{
let d=qx(n,c),p=d?n.node(d).order:a;(d||c===h)&&(s.slice(l,f+1).forEach(m=>{let g=n.predecessors(m);g&&g.forEach(v=>{let w=n.node(v),b=w.order;(b<o||p<b)&&!(w.dummy&&n.node(m).dummy)&&vm(t,v,m)})}),l=
f+1,o=p)}),s}return e.length&&e.reduce(i),t}function jx(n,e){let t=Object.create(null);function i(o){var l;return((l=n.node(o))==null?void 0:l.dummy)==="border"}if(!n.nodes().some(i))return t;function r(o,l,a,h,c){
ur(l,a).forEach(f=>{let d=o[f];if(d!==void 0&&n.node(d).dummy){let p=n.predecessors(d);p&&p.forEach(m=>{if(m===void 0)return;let g=n.node(m);g.dummy&&(g.order<h||g.order>c)&&vm(t,m,d)})}})}function s(o,l){
let a=-1,h=-1,c=0;return l.forEach((f,d)=>{if(i(f)){let p=n.predecessors(f);if(p&&p.length){let m=p[0];if(m===void 0)return;h=n.node(m).order,r(l,c,d,a,h),c=d,a=h}}r(l,c,l.length,h,o.length)}),l}return e.
length&&e.reduce(s),t}function qx(n,e){if(n.node(e).dummy){let t=n.predecessors(e);if(t)return t.find(i=>n.node(i).dummy)}}function vm(n,e,t){if(e>t){let r=e;e=t,t=r}let i=Object.hasOwn(n,e)?n[e]:void 0;
i||(i=Object.create(null),Object.defineProperty(n,e,{value:i,writable:!0,enumerable:!0,configurable:!0})),i[t]=!0}function zx(n,e,t){if(e>t){let r=e;e=t,t=r}let i=Object.hasOwn(n,e)?n[e]:void 0;return i!==
void 0&&Object.hasOwn(i,t)}function Ux(n,e,t,i,r){let s=Object.create(null),o=Object.create(null),l=new Map;return e.forEach(a=>{a.forEach((h,c)=>{s[h]=h,o[h]=h,l.set(h,c)})}),e.forEach(a=>{let h=-1,c=-1,
f=!1,d=a,p=a.findIndex(m=>r?.includes(m)||Wp(m,n,r));p>0&&(d=[a[p],...a.slice(0,p),...a.slice(p+1)],f=!0),d.forEach(m=>{let g=i(m);if(g&&g.length){r!=null&&r.includes(m)&&(g=g.filter(b=>Wp(b,n,r)));let v=g.
sort((b,y)=>{let x=l.get(b),k=l.get(y);return(x!==void 0?x:0)-(k!==void 0?k:0)}),w=(v.length-1)/2;for(let b=Math.floor(w),y=Math.ceil(w);b<=y;++b){let x=v[b];if(x===void 0)continue;let k=l.get(x);if(k!==
void 0&&o[m]===m&&h<k&&k!==c&&!zx(t,m,x)){let A=s[x];A!==void 0&&(o[x]=m,o[m]=s[m]=A,h=k,f&&(h=-1,c=k,f=!1))}}}})}),{root:s,align:o}}function Gx(n,e,t,i,r=!1){let s=Object.create(null),o=Kx(n,e,t,r),l=r?
"borderLeft":"borderRight";function a(p,m){let g=o.nodes().slice(),v=new Set,w=g.pop();for(;w;){if(v.has(w))p(w);else{v.add(w),g.push(w);for(let b of m(w))g.push(b)}w=g.pop()}}function h(p){let m=o.inEdges(
p);m?s[p]=m.reduce((g,v)=>{var w;let b=(w=s[v.v])!=null?w:0,y=o.edge(v);return Math.max(g,b+(y!==void 0?y:0))},0):s[p]=0}function c(p){let m=o.outEdges(p),g=Number.POSITIVE_INFINITY;m&&(g=m.reduce((w,b)=>{
let y=s[b.w],x=o.edge(b);return Math.min(w,(y!==void 0?y:0)-(x!==void 0?x:0))},Number.POSITIVE_INFINITY));let v=n.node(p);g!==Number.POSITIVE_INFINITY&&v.borderType!==l&&(s[p]=Math.max(s[p]!==void 0?s[p]:
0,g))}function f(p){return o.predecessors(p)||[]}function d(p){return o.successors(p)||[]}return a(h,f),a(c,d),Object.keys(i).forEach(p=>{var m;let g=Object.hasOwn(t,p)?t[p]:void 0;g!==void 0&&(s[p]=(m=
s[g])!=null?m:0)}),s}function Kx(n,e,t,i){let r=new Lt,s=n.graph(),o=Zx(s.nodesep,s.edgesep,i);return e.forEach(l=>{let a;l.forEach(h=>{let c=Object.hasOwn(t,h)?t[h]:void 0;if(c!==void 0){if(r.setNode(
c),a!==void 0){let f=Object.hasOwn(t,a)?t[a]:void 0;if(f!==void 0){let d=r.edge(f,c);r.setEdge(f,c,Math.max(o(n,h,a),d||0))}}a=h}})}),r}function Yx(n,e){return Object.values(e).reduce((t,i)=>{let r=Number.
NEGATIVE_INFINITY,s=Number.POSITIVE_INFINITY;Object.entries(i).forEach(([l,a])=>{let h=ek(n,l)/2;r=Math.max(a+h,r),s=Math.min(a-h,s)});let o=r-s;return o<t[0]&&(t=[o,i]),t},[Number.POSITIVE_INFINITY,null])[1]}
function Xx(n,e){let t=Object.values(e),i=Pt(Math.min,t),r=Pt(Math.max,t);["u","d"].forEach(s=>{["l","r"].forEach(o=>{let l=s+o,a=n[l];if(!a||a===e)return;let h=Object.values(a),c=i-Pt(Math.min,h);o!==
"l"&&(c=r-Pt(Math.max,h)),c&&(n[l]=io(a,f=>f+c))})})}function Jx(n,e=void 0){let t=n.ul;return t?io(t,(i,r)=>{var s,o;if(e){let a=e.toLowerCase(),h=n[a];if(h&&Object.hasOwn(h,r)&&h[r]!==void 0)return h[r]}
let l=Object.values(n).map(a=>{let h=Object.hasOwn(a,r)?a[r]:void 0;return h!==void 0?h:0}).sort((a,h)=>a-h);return(((s=l[1])!=null?s:0)+((o=l[2])!=null?o:0))/2}):Object.create(null)}function Qx(n,e){
let t=no(n),i=Object.assign($x(n,t),jx(n,t)),r={},s;["u","d"].forEach(l=>{s=l==="u"?t:Object.values(t).reverse(),["l","r"].forEach(a=>{a==="r"&&(s=s.map(f=>Object.values(f).reverse()));let h=Ux(n,s,i,
f=>(l==="u"?n.predecessors(f):n.successors(f))||[],e),c=Gx(n,s,h.root,h.align,a==="r");a==="r"&&(c=io(c,f=>-f)),r[l+a]=c})});let o=Yx(n,r);return Xx(r,o),Jx(r,n.graph().align)}function Zx(n,e,t){return(i,r,s)=>{
let o=i.node(r),l=i.node(s),a=0,h;if(a+=o.width/2,Object.hasOwn(o,"labelpos"))switch(o.labelpos.toLowerCase()){case"l":h=-o.width/2;break;case"r":h=o.width/2;break}if(h&&(a+=t?h:-h),h=void 0,a+=(o.dummy?
e:n)/2,a+=(l.dummy?e:n)/2,a+=l.width/2,Object.hasOwn(l,"labelpos"))switch(l.labelpos.toLowerCase()){case"l":h=l.width/2;break;case"r":h=-l.width/2;break}return h&&(a+=t?h:-h),a}}function ek(n,e){return n.
node(e).width}function Wp(n,e,t){var i;if(!t)return!1;let r=(i=e.node(n))==null?void 0:i.edgeObj;if(!r||e.node(n).edgeLabel.reversed)return!1;let s=t.indexOf(r?.v),o=t.indexOf(r?.w);return s!==-1&&o!==
-1&&s===(o+1)%t.length||s===(o-1)%t.length}function tk(n,e){n=im(n),nk(n),Object.entries(Qx(n,e)).forEach(([t,i])=>n.node(t).x=i)}function nk(n){let e=no(n),t=n.graph(),i=t.ranksep,r=t.rankalign,s=0;e.
forEach(o=>{let l=o.reduce((a,h)=>{var c;let f=(c=n.node(h).height)!=null?c:0;return a>f?a:f},0);o.forEach(a=>{let h=n.node(a);r==="top"?h.y=s+h.height/2:r==="bottom"?h.y=s+l-h.height/2:h.y=s+l/2}),s+=
l+i})}var $p=new WeakMap;function wm(n,e={}){return ym(n,Bb,e),n}function jp(n,e,t){let i=e;for(;i!==void 0;){let r=n.parent(i);if(r===t)return i;i=r}}function ym(n,e,t){var i;let r=n.nodes().filter(b=>n.
children(b).length),s=new Map;r.forEach(b=>{let y=n.node(b);if(y&&y.rankdir){let x=new Lt({multigraph:!0,compound:!0});x.setGraph({rankdir:y.rankdir});let k=n.children(b);k.forEach(B=>{let V={...n.node(
B)};x.setNode(B,V);let ee=n.parent(B);ee&&ee!==b&&k.includes(ee)&&x.setParent(B,ee)});let A=new Set;n.edges().forEach(B=>{let V=jp(n,B.v,b),ee=jp(n,B.w,b);if(V===B.v&&ee===B.w)x.setEdge(B,{...n.edge(B)});else if(V&&
ee&&V!==ee){let Qe=`${V}\0${ee}`;A.has(Qe)||(A.add(Qe),x.setEdge(V,ee,{...n.edge(B)}))}}),ym(x,e,t);let S=Kp(x);zp(S,e,t,null),Up(x,S);let T=1/0,P=1/0,O=-1/0,C=-1/0;x.nodes().forEach(B=>{if(B===b)return;
let V=x.node(B);V&&typeof V.x=="number"&&typeof V.y=="number"&&typeof V.width=="number"&&typeof V.height=="number"&&(T=Math.min(T,V.x-V.width/2),O=Math.max(O,V.x+V.width/2),P=Math.min(P,V.y-V.height/2),
C=Math.max(C,V.y+V.height/2))}),(!isFinite(T)||!isFinite(P)||!isFinite(O)||!isFinite(C))&&(T=P=0,O=C=0);let _=O-T,I=C-P;s.set(b,{minX:T,minY:P,maxX:O,maxY:C,width:_,height:I,offsetX:T,offsetY:P}),y._dagreClusterSubgraph=
x}});let o=[],l=b=>{let y=[],x=(n.children(b)||[]).filter(k=>k!==b);for(;x.length>0;){let k=x.shift();y.push(k),(n.children(k)||[]).filter(A=>A!==k).forEach(A=>x.push(A))}return y},a=new Map;r.forEach(
b=>{let y=n.node(b);y&&y.rankdir&&s.has(b)&&a.set(b,(n.children(b)||[]).filter(x=>x!==b))});let h=new Set([...a.values()].flat()),c=new Map;a.forEach((b,y)=>{h.has(y)||c.set(y,l(y))});let f=new Set([...c.
values()].flat()),d=b=>{for(let[y,x]of c)if(x.includes(b))return y;return b},p=[];n.edges().forEach(b=>{(f.has(b.v)||f.has(b.w))&&p.push({edge:b,label:n.edge(b)})});let m=new Map;f.forEach(b=>{let y=n.
parent(b);m.set(b,typeof y=="string"?y:void 0)}),c.forEach((b,y)=>{let x=n.node(y),k=[];b.forEach(T=>{let P=n.node(T);P&&(k.push({id:T,node:P,parent:m.get(T)}),n.removeNode(T))});let A=p.filter(({edge:T})=>b.
includes(T.v)||b.includes(T.w)),S=s.get(y);x&&(o.push({clusterId:y,subgraph:x._dagreClusterSubgraph,bounds:S,children:b,removedNodes:k,removedEdges:A}),x.width=S.width,x.height=S.height)});let g=new Set;
p.forEach(({edge:b,label:y})=>{let x=d(b.v),k=d(b.w);if(x!==k&&n.hasNode(x)&&n.hasNode(k)){let A=`${x}\0${k}`;!g.has(A)&&!n.hasEdge(x,k)&&(g.add(A),n.setEdge(x,k,{...y,width:0,height:0}))}});let v=Kp(
n),w=zp(v,e,t,(i=$p.get(n))!=null?i:null);$p.set(n,w),Up(n,v),g.forEach(b=>{let y=b.indexOf("\0"),x=b.slice(0,y),k=b.slice(y+1);n.hasEdge(x,k)&&n.removeEdge(x,k)}),o.forEach(({clusterId:b,subgraph:y,bounds:x,
removedNodes:k,removedEdges:A})=>{var S,T;let P=n.node(b),O=(S=P?.x)!=null?S:0,C=(T=P?.y)!=null?T:0,_=(x.minX+x.maxX)/2,I=(x.minY+x.maxY)/2;k.forEach(({id:B,node:V,parent:ee})=>{n.setNode(B,V),ee!==void 0&&
n.setParent(B,ee)}),A.forEach(({edge:B,label:V})=>{n.setEdge(B,V)}),y.nodes().forEach(B=>{if(B===b)return;let V=y.node(B),ee=n.node(B);ee&&V&&typeof V.x=="number"&&typeof V.y=="number"&&(ee.x=O+(V.x-_),
ee.y=C+(V.y-I))}),qp(n,y,O-_,C-I),delete P._dagreClusterSubgraph}),r.forEach(b=>{var y,x;let k=n.node(b),A=s.get(b);if(k&&k.rankdir&&k._dagreClusterSubgraph&&A){let S=k._dagreClusterSubgraph,T=(y=k.x)!=
null?y:0,P=(x=k.y)!=null?x:0,O=(A.minX+A.maxX)/2,C=(A.minY+A.maxY)/2;S.nodes().forEach(_=>{if(_===b)return;let I=S.node(_),B=n.node(_);if(B&&I&&typeof I.x=="number"&&typeof I.y=="number"){let V=I.x-O,
ee=I.y-C;B.x=T+V,B.y=P+ee}}),qp(n,S,T-O,P-C),delete k._dagreClusterSubgraph}})}function qp(n,e,t,i){e.edges().forEach(r=>{if(!n.hasEdge(r))return;let s=e.edge(r),o=n.edge(r);o.points=s.points.map(l=>({
x:l.x+t,y:l.y+i})),Object.hasOwn(s,"x")&&(o.x=s.x+t,o.y=s.y+i)})}function zp(n,e,t,i=null){var r,s;let o=t?.useDynamic!==!1,l=o&&(r=i?.graph)!=null?r:null,a=o&&(s=i?.rawNodes)!=null?s:null;e("    make\
SpaceForEdgeLabels",()=>ck(n)),e("    removeSelfEdges",()=>yk(n)),e("    acyclic",()=>Gb(n,l)),e("    nestingGraph.run",()=>vx(n)),e("    rank",()=>hx(im(n))),e("    injectEdgeLabelProxies",()=>uk(n)),
e("    removeEmptyRanks",()=>Pb(n)),e("    nestingGraph.cleanup",()=>bx(n)),e("    normalizeRanks",()=>Db(n)),e("    assignRankMinMax",()=>fk(n)),e("    removeEdgeLabelProxies",()=>dk(n)),e("    norma\
lize.run",()=>Jb(n)),e("    parentDummyChains",()=>dx(n)),e("    addBorderSegments",()=>xx(n)),e("    order",()=>gm(n,t,a)),e("    insertSelfEdges",()=>bk(n)),e("    adjustCoordinateSystem",()=>Sx(n)),
e("    position",()=>tk(n,t.corePath)),e("    positionSelfEdges",()=>xk(n));let h=Object.assign(Object.create(null),JSON.parse(JSON.stringify(n._nodes)));return e("    removeBorderNodes",()=>wk(n)),e(
"    normalize.undo",()=>Zb(n)),e("    fixupEdgeLabelCoords",()=>gk(n)),e("    undoCoordinateSystem",()=>Ex(n)),e("    translateGraph",()=>pk(n)),e("    assignNodeIntersects",()=>mk(n)),e("    reverse\
Points",()=>vk(n)),e("    acyclic.undo",()=>Yb(n)),{graph:n,rawNodes:h}}function Up(n,e){n.nodes().forEach(t=>{let i=n.node(t),r=e.node(t);i&&(i.x=r.x,i.y=r.y,i.order=r.order,i.rank=r.rank,e.children(
t).length&&(i.width=r.width,i.height=r.height))}),n.edges().forEach(t=>{let i=n.edge(t),r=e.edge(t);i.points=r.points,Object.hasOwn(r,"x")&&(i.x=r.x,i.y=r.y)}),n.graph().width=e.graph().width,n.graph().
height=e.graph().height}var ik=["nodesep","edgesep","ranksep","marginx","marginy"],rk={ranksep:50,edgesep:20,nodesep:50,rankdir:"TB",rankalign:"center"},sk=["acyclicer","ranker","rankdir","align","ran\
kalign"],ok=["width","height","rank"],Gp={width:0,height:0},lk=["minlen","weight","width","height","labeloffset"],ak={minlen:1,weight:1,width:0,height:0,labeloffset:10,labelpos:"r"},hk=["labelpos"];function Kp(n){
let e=new Lt({multigraph:!0,compound:!0}),t=Ja(n.graph());return e.setGraph(Object.assign({},rk,Xa(t,ik),to(t,sk))),n.nodes().forEach(i=>{let r=Ja(n.node(i)),s=Xa(r,ok);Object.keys(Gp).forEach(l=>{s[l]===
void 0&&(s[l]=Gp[l])}),e.setNode(i,s);let o=n.parent(i);o!==void 0&&e.setParent(i,o)}),n.edges().forEach(i=>{let r=Ja(n.edge(i));e.setEdge(i,Object.assign({},ak,Xa(r,lk),to(r,hk)))}),e}function ck(n){
let e=n.graph();e.ranksep/=2,n.edges().forEach(t=>{var i;let r=n.edge(t);r.minlen*=2,((i=r.labelpos)!=null?i:"r").toLowerCase()!=="c"&&(e.rankdir==="TB"||e.rankdir==="BT"?r.width+=r.labeloffset:r.height+=
r.labeloffset)})}function uk(n){n.edges().forEach(e=>{let t=n.edge(e);if(t.width&&t.height){let i=n.node(e.v),r={rank:(n.node(e.w).rank-i.rank)/2+i.rank,e};fi(n,"edge-proxy",r,"_ep")}})}function fk(n){
let e=0;n.nodes().forEach(t=>{let i=n.node(t);i.borderTop&&(i.minRank=n.node(i.borderTop).rank,i.maxRank=n.node(i.borderBottom).rank,e=Math.max(e,i.maxRank))}),n.graph().maxRank=e}function dk(n){n.nodes().
forEach(e=>{let t=n.node(e);if(t.dummy==="edge-proxy"){let i=t;n.edge(i.e).labelRank=t.rank,n.removeNode(e)}})}function pk(n){let e=Number.POSITIVE_INFINITY,t=0,i=Number.POSITIVE_INFINITY,r=0,s=n.graph(),
o=s.marginx||0,l=s.marginy||0;function a(h){let c=h.x,f=h.y,d=h.width,p=h.height;e=Math.min(e,c-d/2),t=Math.max(t,c+d/2),i=Math.min(i,f-p/2),r=Math.max(r,f+p/2)}n.nodes().forEach(h=>a(n.node(h))),n.edges().
forEach(h=>{let c=n.edge(h);Object.hasOwn(c,"x")&&a(c)}),e-=o,i-=l,n.nodes().forEach(h=>{let c=n.node(h);c.x-=e,c.y-=i}),n.edges().forEach(h=>{let c=n.edge(h);c.points.forEach(f=>{f.x-=e,f.y-=i}),Object.
hasOwn(c,"x")&&(c.x-=e),Object.hasOwn(c,"y")&&(c.y-=i)}),s.width=t-e+o,s.height=r-i+l}function mk(n){n.edges().forEach(e=>{if(e.v===e.w)return;let t=n.edge(e),i=n.node(e.v),r=n.node(e.w),s,o;t.points?
(s=t.points[0],o=t.points[t.points.length-1]):(t.points=[],s=r,o=i),t.points.unshift(Mp(i,s)),t.points.push(Mp(r,o))})}function gk(n){n.edges().forEach(e=>{let t=n.edge(e);if(Object.hasOwn(t,"x"))switch((t.
labelpos==="l"||t.labelpos==="r")&&(t.width-=t.labeloffset),t.labelpos){case"l":t.x-=t.width/2+t.labeloffset;break;case"r":t.x+=t.width/2+t.labeloffset;break}})}function vk(n){n.edges().forEach(e=>{let t=n.
edge(e);t.reversed&&t.points.reverse()})}function wk(n){n.nodes().forEach(e=>{if(n.children(e).length){let t=n.node(e),i=n.node(t.borderTop),r=n.node(t.borderBottom),s=n.node(t.borderLeft[t.borderLeft.
length-1]),o=n.node(t.borderRight[t.borderRight.length-1]);t.width=Math.abs(o.x-s.x),t.height=Math.abs(r.y-i.y),t.x=s.x+t.width/2,t.y=i.y+t.height/2}}),n.nodes().forEach(e=>{n.node(e).dummy==="border"&&
n.removeNode(e)})}function yk(n){n.edges().forEach(e=>{if(e.v===e.w){let t=n.node(e.v);t.selfEdges||(t.selfEdges=[]),t.selfEdges.push({e,label:n.edge(e)}),n.removeEdge(e)}})}function bk(n){no(n).forEach(
e=>{let t=0;e.forEach((i,r)=>{let s=n.node(i);typeof s.rank!="number"&&(s.rank=0),s.order=r+t,(s.selfEdges||[]).forEach(o=>{fi(n,"selfedge",{width:o.label.width,height:o.label.height,rank:s.rank,order:r+
++t,e:o.e,edgeLabel:o.label},"_se"),(!Array.isArray(o.label.points)||o.label.points.length!==7)&&(o.label.points=[{x:0,y:-10},{x:0,y:-10},{x:0,y:0},{x:0,y:10},{x:0,y:10},{x:0,y:0},{x:0,y:0}])}),delete s.
selfEdges})})}function xk(n){n.nodes().forEach(e=>{let t=n.node(e),i=r=>typeof r=="number"&&isFinite(r);if(t.dummy==="selfedge"){let r=t,s=n.node(r.e.v),o=i(s?.x)?s.x:0,l=i(s?.y)?s.y:0,a=i(s?.width)?s.
width:0,h=i(s?.height)?s.height:0,c=i(t.x)?t.x:o,f=i(t.y)?t.y:l,d=a/2,p=h/2;r.edgeLabel.points=[{x:c+d,y:f-p},{x:c+d,y:f-p},{x:c,y:f},{x:c-d,y:f+p},{x:c-d,y:f+p},{x:c,y:f},{x:c,y:f}],r.edgeLabel.x=c,r.
edgeLabel.y=f,n.setEdge(r.e,r.edgeLabel),n.removeNode(e)}else t&&Array.isArray(t.selfEdges)&&t.selfEdges.forEach(r=>{if(!Array.isArray(r.label.points)||r.label.points.length!==7){let s=i(t.x)?t.x:0,o=i(
t.y)?t.y:0,l=i(t.width)?t.width:0,a=i(t.height)?t.height:0,h=l/2,c=a/2;r.label.points=[{x:s+h,y:o-c},{x:s+h,y:o-c},{x:s,y:o},{x:s-h,y:o+c},{x:s-h,y:o+c},{x:s,y:o},{x:s,y:o}]}})})}function Xa(n,e){return io(
to(n,e),Number)}function Ja(n){let e=Object.create(null);return n&&Object.entries(n).forEach(([t,i])=>{typeof t=="string"&&(t=t.toLowerCase()),e[t]=i}),e}function bm({boxes:n,arrows:e},t,i){let r=new Za.Graph({multigraph:!0}),s={rankdir:i,ranksep:36,nodesep:18,marginx:4,marginy:4,width:0,height:0},o=t.map(l=>({...l}));return r.setGraph(s),n.forEach(({id:l},a)=>r.
setNode(l,o[a])),e.forEach(({from:l,to:a},h)=>{r.setEdge(l,a,Object.assign(o[n.length+h]??{},{labelpos:"c"}),`${h}`)}),wm(r),{...s,places:o,lines:o.slice(n.length).map(l=>l.points??[])}}function kk(n){
return n.map(({x:t,y:i},r)=>{let s=n[r+1];return r===0||!s?`${r?"L":"M"}${t} ${i}`:`Q${t} ${i} ${(t+s.x)/2} ${(i+s.y)/2}`}).join("")}function Sk(){let[n,e]=H(innerWidth);return we(()=>{let t=()=>e(innerWidth);
return addEventListener("resize",t),()=>removeEventListener("resize",t)},[]),n}function oh({drawing:n,version:e}){let t=me(null),i=`${Sk()} ${e}`,[r,s]=H();dn(()=>{let l=t.current?.querySelectorAll(".\
placed")??[],a=Array.from(l,d=>({width:d.offsetWidth,height:d.offsetHeight})),h=t.current?.clientWidth??0,c=bm(n,a,"LR"),f=c.width<=h?c:bm(n,a,"TB");s({key:i,plan:f,fits:f.width<=h})},[i]);let o=r?.key===
i?r:void 0;return u("div",{class:"diagram",ref:t,role:"group","aria-label":"Diagram",children:o&&!o.fits?u(Ak,{drawing:n}):u(Tk,{drawing:n,plan:o?.plan})})}function Ek({boxes:n,arrows:e}){let t=s=>e.flatMap(
({from:o,to:l})=>l===s.id?n.filter(({id:a})=>a===o):[]),i=new Set,r=s=>i.has(s)?[]:(i.add(s),[...t(s).flatMap(r),s]);return[...n.filter(s=>t(s).length),...n].flatMap(r)}function Ak({drawing:n}){let e=Ek(
n),t=new Map(e.map(({id:i,name:r})=>[i,r]));return u("ol",{class:"column",children:e.map(({id:i,kind:r,content:s},o)=>{let l=e[o+1]?.id,a=n.arrows.filter(({from:h})=>h===i).sort((h,c)=>+(h.to===l)-+(c.
to===l));return u("li",{children:[u("div",{class:`box ${r}`,children:s}),a.map(({to:h,label:c,isAside:f})=>u("p",{class:f?"step aside":"step",children:[h===l?"\u2193":u(E,{children:["\u21B3 to ",u("st\
rong",{children:t.get(h)})]})," ",c]}))]},i)})})}function Tk({drawing:n,plan:e}){let{width:t=0,height:i=0,places:r=[],lines:s=[]}=e??{},o=h=>`left:${r[h]?.x??0}px;top:${r[h]?.y??0}px`,{boxes:l,arrows:a}=n;
return u("div",{style:`width:${t}px;height:${i}px`,children:[u("svg",{width:t,height:i,"aria-hidden":"true",children:[u("marker",{id:"tip",viewBox:"0 0 8 8",refX:"8",refY:"4",markerWidth:"6",markerHeight:"\
6",orient:"auto",children:u("path",{d:"M0 0L8 4L0 8z"})}),s.map((h,c)=>u("path",{class:a[c]?.isAside?"arrow aside":"arrow",d:kk(h)}))]}),l.map(({id:h,kind:c,content:f},d)=>u("div",{class:`placed box ${c}`,
style:o(d),children:f},h)),a.map(({label:h},c)=>u("div",{class:"placed label",style:o(l.length+c),hidden:!h,children:h}))]})}var lh=8;function ah(n,e,t){let{stages:i,from:r,finish:s,inputs:o,actions:l,awaitedBy:a}=e,[h,c]=[[],[]],f=(g,v,w,b=w)=>(h.push({id:g,kind:v,name:w,content:b}),g),d=(g,v,w,b)=>{for(let y of v)c.push({
from:g,to:`action ${y}`,label:w,isAside:b})},p=(g,v)=>{if("event"in g){c.push({from:`rule ${g.event}`,to:v,label:km(g)});return}let w=f(`set ${h.length}`,"operator",g.operator);g.members.forEach(b=>p(
b,w)),c.push({from:w,to:v})};for(let[g,v]of Object.entries(o))f(`rule ${g}`,"trigger",g,xm(v.kind,g,v.terms));i.forEach((g,v)=>{let w=`stage ${v}`;p(g.set,w),f(w,"stage",`Stage ${v+1}`,Ck(g,v+1,t&&(t.
instancesByStage[v]??0))),c.push({from:w,to:v+1<i.length?`stage ${v+1}`:"own"}),d(w,g.finish.actions,"when complete"),d(w,g.finish.onTimeout,"on timeout",!0)}),r.forEach(g=>p(g,"own"));let m=n==="Comp\
lex"?"Fires":n;f("own","own",m,_k(m,e,n==="View"?void 0:t?.firings)),d("own",s.actions);for(let[g,v]of Object.entries(l)){let w=f(`action ${g}`,"action",v.name,Ok(v));d(w,v.then,"then"),d(w,v.onFailure,
"on failure",!0)}for(let g of a.slice(0,lh))c.push({from:"own",to:f(`taker ${g}`,"trigger",g,xm("Awaited by",g,[]))});if(a.length>lh){let g=W(a.length-lh,"more rule");c.push({from:"own",to:f("takers",
"trigger",`Awaited by ${g}`)})}return{boxes:h,arrows:c}}function km({where:n,alias:e,min:t=1,max:i=null}){return[i===null?t!==1&&`${t} or more`:t===i?`exactly ${t}`:`${t} to ${i}`,n&&Em(n),e&&`as ${e}`].
filter(Boolean).join(", ")}function Sm(n){return"event"in n?`${n.event} ${km(n)}`:`${n.operator} of (${n.members.map(Sm).join("; ")})`}function Em(n){let e=n.replace(/(PREFIX [^<]*|BASE )<[^>]*>/g,"").
replace(/\s+/g," ").trim();return e.length>140?`${e.slice(0,140)}\u2026`:e}function so(n){return n.map(([e,t])=>u("p",{title:t,children:[u("span",{class:"muted",children:e})," ",u("code",{children:Em(
t).split(" ").map(i=>u(E,{children:[u("span",{class:"word",children:i})," "]}))})]}))}function Am({conditions:n}){let e=n.flatMap(({query:t,call:i,where:r})=>[t,i&&Kt(i),r]);return so(e.flatMap(t=>t?[
["if",t]]:[]))}function xm(n,e,t){return u(E,{children:[u("small",{children:n}),u("strong",{children:u(Le,{name:e})}),so(t.slice(0,3))]})}function Ck(n,e,t){let i=[n.optional&&"optional",n.repeats&&"r\
epeats",n.firesEachTime&&"fires each time"],r=n.within===null?n.computedWithin:yi(n.within);return u(E,{children:[u("small",{children:[`Stage ${e}`,...i].filter(Boolean).join(" \xB7 ")}),u("span",{class:"\
unseen",children:["awaits ",Sm(n.set)]}),t!==void 0&&u("strong",{class:t?"count live":"count",children:W(t,"instance")}),r!==null&&u("p",{class:"deadline",children:[n.waitsTillEnd?"judged after":"with\
in"," ",r]}),Am(n.finish)]})}function _k(n,{terms:e,finish:t},i){return u(E,{children:[u("small",{children:n}),i!==void 0&&u("strong",{class:"count",children:W(i,"firing")}),so(e.filter(([r])=>r!=="ha\
sCondition")),Am(t)]})}function Ok({name:n,kind:e,target:t,where:i,forEach:r,delay:s,computedDelay:o}){let l=Object.entries({to:t,where:i,after:o??(s&&yi(s))});return u(E,{children:[u("small",{children:r?
`${e} \xB7 for each row`:e}),u("strong",{children:n}),so(l.flatMap(([a,h])=>h?[[a,h]]:[]))]})}function hn({label:n,file:e,text:t}){return u(oe,{label:n,run:async()=>{let r=URL.createObjectURL(new Blob([await t()]));Object.assign(document.createElement("a"),{href:r,download:e}).click(),setTimeout(
()=>URL.revokeObjectURL(r),6e4)}})}var Nn=1e7,oo=100;function Tm({text:n}){return u(ne,{title:"Graph",tools:u(hn,{label:"Download Turtle",file:"graph.ttl",text:()=>n}),children:u("pre",{children:u(Pe,{text:n.trim()||"It is empty.",most:5e4})})})}
function Cm({json:n}){let[{head:e,boolean:t,results:i}]=H(()=>JSON.parse(n));if(!i)return u(ne,{title:t?"Yes":"No"});let r=e.vars??[],s=i.bindings,o=u("div",{class:"tools",children:[u(hn,{label:"Downl\
oad CSV",file:"rows.csv",text:()=>Rk(r,s)}),u(hn,{label:"Download JSON",file:"rows.srj",text:()=>n})]});return u(ne,{title:W(s.length,"row"),tools:o,children:u(fr,{names:r,rows:s})})}function fr({names:n,
rows:e}){let[t,i]=H(0);if(!e.length)return u(Y,{children:["Nothing matches. Named graphs need ",u("code",{children:["GRAPH ?g ","{ \u2026 }"]}),", and"," ",u("code",{children:["INSERT DATA ","{ \u2026 }"]}),
" adds something."]});let r=Math.ceil(e.length/oo)-1,s=Math.min(t,r),o=e.slice(s*oo,(s+1)*oo),l=h=>c=>c[h]&&u(lt,{term:c[h]}),a=Object.fromEntries(n.map(h=>[`?${h}`,l(h)]));return u(E,{children:[u(re,
{rows:o,id:(h,c)=>s*oo+c,columns:a}),r>0&&u(_o,{page:s,pages:r+1,hasNext:s<r,turnTo:i})]})}function _m({type:n,value:e}){return typeof e=="string"?n==="bnode"?`_:${e}`:e:`<<( ${[e.subject,e.predicate,
e.object].map(_m).join(" ")} )>>`}function Rk(n,e){let t=r=>`"${/^\s*[=+@-]|^[\t\r]/.test(r)&&!/^[+-]?[\d.]+(e[+-]?\d+)?$/i.test(r)?"'":""}${r.replaceAll('"','""')}"`,i=e.map(r=>n.map(s=>r[s]?_m(r[s]):
""));return"\uFEFF"+[n,...i].map(r=>`${r.map(t).join()}\r
`).join("")}var lo=100;function Om(){return u(E,{children:[u(X,{title:"Views"}),u(U,{loaded:q(()=>j("rules"),[],2*le),children:({items:n})=>{let e=n.filter(({kind:t})=>t==="View");return e.length?u(re,{rows:e,id:({
name:t})=>t,columns:{View:({name:t})=>u(Le,{name:t}),Graph:({into:t=""})=>u(lt,{term:{type:"uri",value:t}}),State:t=>u(hr,{rule:t}),"Last error":t=>u(ja,{rule:t})}}):u(Y,{children:["There are no views\
. An ",u("code",{children:"ev:View"})," keeps the result of a CONSTRUCT in a graph, and changes it together with the data. ",u("a",{href:"#/edit",children:"Write one"})]})}})]})}function Rm({graph:n}){
let{dataset:e,rights:t}=ce();return t.includes("read")?u(Mk,{target:K`../${e}/sparql`,graph:n}):u(Y,{children:"To see its graph, ask for the right read."})}function Mk({target:n,graph:e}){return u(ne,
{title:"Its graph",tools:u(lt,{term:{type:"uri",value:e}}),children:u(U,{loaded:q(async()=>(await(await ot(n,{method:"POST",headers:{accept:"application/sparql-results+json"},body:new URLSearchParams(
{query:`SELECT * { ?s ?p ?o } LIMIT ${lo+1}`,"default-graph-uri":e})})).json()).results?.bindings??[],[e],2*le),children:r=>r.length?u(E,{children:[u(fr,{names:["s","p","o"],rows:r.slice(0,lo)}),r.length>
lo&&u("p",{class:"muted",children:["These are ",W(lo,"triple")," of more."," ",u("a",{href:"#/sparql",children:"Query the graph"})," for the others."]})]}):u(Y,{children:"It is empty."})})})}function Mm({name:n}){let e=q(()=>j(K`rules/${n}`),[n],le),{data:t,reload:i}=e;return u(E,{children:[u(X,{title:n,children:[t&&u(hr,{rule:t}),t&&u(Pk,{rule:t,reload:i})]}),u(U,{loaded:e,otherwise:u("a",
{href:"#/rules",children:"See all rules"}),children:r=>u(E,{children:[u(Lk,{rule:r}),u(oh,{drawing:ah(r.kind,r.outline,r),version:JSON.stringify(r.outline)}),r.into?u(Rm,{graph:r.into}):u(Nk,{rule:r})]})})]})}
function Nk({rule:n}){let e={rule:n.name},t=i=>u("a",{href:ge(`#/${i}`,e),children:"Search all"});return u(E,{children:[u(ne,{title:"Latest firings",tools:t("firings"),children:u(bp,{rule:n.name,children:[
"None is kept. ",Dk(n)]})}),u(Ik,{rule:n}),n.kind==="Complex"&&u(ne,{title:"Open instances",tools:t("instances"),children:u($a,{filter:e,limit:10})}),n.outdatedInstances>0&&u(Fk,{name:n.name})]})}function Dk({
name:n,kind:e,active:t}){return t?e==="Timer"?"It fires when its time comes.":e==="External"?`It fires for events that are posted to /-/events/${n}.`:e==="Table"?"It fires when a change to a row of it\
s table is committed.":e==="Complex"||e==="Stream"?"Open the rules that the diagram starts with, and see whether those fire.":u(E,{children:[u("a",{href:"#/sparql",children:"Send an update"})," that r\
eally changes a quad of its pattern."]}):"Activate it first."}function Pk({rule:n,reload:e}){let{name:t,active:i,kind:r,awaitedBy:s}=n,o=async()=>{let c=i?"deactivate":"activate",{affects:f}=await te(
"POST",K`rules/${t}/${c}`);e();let d=f.length?` Its events no longer reach ${f.join(", ")}.`:"";return`${t} is ${i?"inactive":"active"}.${d}`},l=async()=>{let c=w=>te("POST",K`rules/${t}/backfill`+w),
{count:f,firings:d={count:f,exact:!1}}=await c("?dry-run=true");if(!f)return"The store holds nothing that this rule matches.";let p=`The store has ${W(f,"match","matches")}`;if(!d.count)return`${p}, b\
ut none passes the rule's conditions.`;let m=(d.exact?"":"up to ")+W(d.count,"time"),g=`${p}. Fire ${t} ${m}, and run its actions?`;if(!await Ie(g,"Backfill"))return;let v=await c("");return e(),`${t}\
 was given ${W(v.count,"match","matches")}.`},a=n.openInstances+n.windowEvents+n.heldEvents+n.gatheredFirings,h=[a&&`That drops ${W(a,"open instance or waiting event","open instances or waiting events")}\
.`,s.length&&`Its events will no longer reach ${bi(s)}, where their absence then always holds.`].filter(c=>typeof c=="string");return u("div",{class:"tools",children:[i&&["Insert","Change","Appear","V\
iolation"].includes(r)&&u(oe,{label:"Backfill",run:l}),u(oe,{label:i?"Deactivate":"Activate",run:o,confirm:i&&h.length?`Deactivate ${t}? ${h.join(" ")}`:void 0}),u("a",{class:"button",href:ge("#/edit/\
saved",{graph:n.outline.graph}),children:"Open its Turtle"})]})}function Lk({rule:n}){let e=[`${n.kind} rule`,!n.into&&`${W(n.firings,"firing")} and ${W(n.delivered,"delivery","deliveries")}`,n.windowEvents>
0&&`${W(n.windowEvents,"event")} in windows`,n.heldEvents>0&&`${W(n.heldEvents,"event")} behind a condition`,n.outdatedInstances>0&&`${W(n.outdatedInstances,"instance")} of an earlier version`,n.switched&&
"switched against its ev:isActive"],{name:t,retrying:i,deadLetters:r,lastError:s,lastDeliveryError:o}=n;return u(E,{children:[u("p",{class:"muted",children:e.filter(Boolean).join(" \xB7 ")}),n.affects.
length>0&&u(z,{tone:"warn",children:["It is inactive, so its events do not reach ",n.affects.join(", "),"."]}),n.awaitsInactive.length>0&&u(z,{tone:"warn",children:["It gets no events of ",n.awaitsInactive.
join(", "),", which must be activated first. Until then, their absence always holds."]}),s&&u(z,{tone:"warn",children:["Last error, at ",u(fe,{time:s.time}),": ",u(Pe,{text:s.error,most:400})]}),i+r>0&&
u(z,{tone:"warn",children:[u("p",{class:"tools",children:[i>0&&u("a",{href:ge("#/deliveries",{rule:t}),children:[W(i,"delivery waits","deliveries wait")," for a retry"]}),r>0&&u(qa,{rule:n})]}),o&&u("\
p",{children:["The last attempt that failed, at ",u(fe,{time:o.time}),":"," ",u(Pe,{text:o.error,most:400})]})]})]})}function Ik({rule:{active:n,misses:e,samples:t}}){let i=Object.entries(e).sort(([,r],[
,s])=>s-r);return u(ne,{title:"Why it did not fire",children:i.length?u(re,{rows:i,id:([r])=>r,columns:{Reason:([r])=>u("code",{class:"name",children:r}),"#Events":([,r])=>Q(r),Latest:([r])=>u(Bk,{samples:t.
filter(s=>s.reason===r).reverse()})}}):u(Y,{children:n?"No miss is counted. An event or a quad that lacks the rule's constants may never reach it, and is then not counted.":"It is inactive, so no even\
t reaches it."})})}function Bk({samples:n}){return u(E,{children:n.map(({time:e,explanation:t,bindings:i},r)=>u(E,{children:[t!==n[r-1]?.explanation&&u("p",{class:"explanation",children:u(Pe,{text:Se(
t),most:400})}),u("p",{children:[u(fe,{time:e})," ",u(Oe,{bindings:i})]})]}))})}function Fk({name:n}){let e=q(()=>j(K`rules/${n}/versions`),[n],2*le);return u(ne,{title:"Earlier versions",children:u(U,
{loaded:e,children:({items:t})=>t.map(({replaced:i,instances:r,outline:s,turtle:o})=>u("div",{class:"stack",children:[u("p",{children:[W(r,"instance finishes","instances finish")," under the version t\
hat was replaced at ",u(fe,{time:i}),"."]}),u(oh,{drawing:ah("Complex",s),version:i}),u("details",{children:[u("summary",{children:"Its Turtle"}),u("pre",{children:o})]})]},i))})})}var hh={read:"Query the dataset and follow its changes",write:"Change the dataset and post events",rules:"See and change rules, firings and deliveries",sources:"Manage event sources",accounts:"Manage \
users and take backups",metrics:"Scrape the metrics"};function ao(n,e){return{grant:e.filter(t=>!n.includes(t)),revoke:n.filter(t=>!e.includes(t))}}function Nm(){let n=q(()=>j("sources"),[]),[e,t]=H(),[i,r]=H(),[s,o]=H(0),l=async(c,f,d)=>{let p=await te(c,f,d);r(p?.token?p:void 0),t(void 0),o(s+1),n.reload()},a=c=>{let{name:f,active:d}=c,p=K`sources/${f}`;
return u("div",{class:"tools",children:[u("button",{"aria-label":`Change ${f}`,onClick:()=>t(c),children:"Change"}),u(oe,{label:d?"Switch off":"Switch on",of:f,run:()=>l("PATCH",p,{active:!d})}),u(oe,
{label:"New token",of:`for ${f}`,confirm:`Replace the token of ${f}? The old one stops working at once.`,run:()=>l("POST",`${p}/token`)}),u(oe,{label:"Remove",of:f,confirm:`Remove the source ${f}?`,run:()=>l(
"DELETE",p)})]})},h=(c,f)=>e?l("PATCH",K`sources/${e.name}`,ao(e.events,f)):l("POST","sources",{name:c,events:f});return u(E,{children:[u(X,{title:"Sources"}),u(Qs,{children:"So a source that is off c\
an still post, by leaving out its token."}),i&&u(Vk,{source:i},i.token),u(U,{loaded:n,children:({items:c})=>c.length?u(re,{rows:c,id:f=>f.name,columns:{Name:({name:f})=>f,Events:({events:f,unknownEvents:d})=>u(
E,{children:[f.join(", "),d.length>0&&u("p",{class:"alarm",children:["No External rule is named ",d.join(" or "),"."]})]}),State:({active:f})=>u(he,{tone:f?"good":"plain",children:f?"On":"Off"}),_Tools:a}}):
u(Y,{children:"A source is a program that may post events to some External rules, and do nothing else. Add one below to get its token."})}),u(Hk,{source:e,save:h,cancel:()=>t(void 0)},`${s} ${e?.name??
""}`)]})}function Vk({source:{name:n,token:e,events:t}}){let i=new URL(K`events/${t[0]??"NAME"}`,location.origin+location.pathname),r=me(null);return we(()=>{r.current?.focus(),r.current?.scrollIntoView(
{block:"center"})},[]),u(z,{tone:"good",children:[u("p",{children:["Copy the token of ",n," now, since it is shown only once."]}),u("pre",{ref:r,tabIndex:-1,class:"whole",children:e}),u("p",{children:[
"Post JSON to ",u("code",{children:i.href})," with ",u("code",{children:"Authorization: Bearer"})," and the token."]})]})}function Hk({source:n,save:e,cancel:t}){let[i,r]=H(""),[s,o]=H(n?.events.join(
", ")??""),l=ce().rights.includes("rules"),h=(q(async()=>l?(await j("rules")).items:[],[]).data??[]).filter(({kind:f})=>f==="External").map(f=>f.name),c=()=>s.split(",").flatMap(f=>f.trim()||[]);return u(
ne,{title:n?`Change ${n.name}`:"Add a source",children:u(We,{verb:n?"Save":"Add the source",submit:()=>e(i,c()),cancel:n&&t,children:[!n&&u(Ee,{label:"Name",required:!0,value:i,set:r}),u(Ee,{label:"Ex\
ternal rules that it may post to, with commas between",hint:h.slice(0,3).join(", "),required:!0,value:s,set:o})]})})}async function*Wk(n){let e=n.body?.pipeThrough(new TextDecoderStream).getReader(),t="";for(let i=await e?.read();i?.value;i=await e?.read()){let r=(t+i.value).split(`

`);if(t=r.pop()??"",t.length>Nn)throw await e?.cancel(),new Error(`The result is over ${Nn/1e6} MB. Add a LIMIT.`);for(let s of r){let o=[...s.matchAll(/(?:^|\n)(\w+): ?([^\n]*)/g)];yield Object.fromEntries(
o.map(([,l="",a])=>[l,a]))}}}async function $k(n,e){let t=[],i=new Map,r=s=>JSON.stringify(t.map(o=>s[o]));for await(let{event:s,id:o,data:l=""}of Wk(n)){if(s==="end")throw new Error(l);if(s==="snapsh\
ot"){let{head:a,results:h}=JSON.parse(l);t=a.vars??[],h?.bindings.forEach(c=>i.set(r(c),c))}else if(s==="change"){let{added:a,removed:h}=JSON.parse(l);h.forEach(c=>i.delete(r(c))),a.forEach(c=>i.set(r(
c),c))}else continue;e({names:t,rows:[...i.values()],commit:o})}throw new Error("The server has ended the subscription.")}async function Dm(n,e,t){let r=await ot(n,{method:"POST",headers:{"content-typ\
e":"application/sparql-query",accept:"text/event-stream"},body:e,signal:t});return u(jk,{response:r,isOrdered:/\bORDER\s+BY\b/i.test(e)})}function jk({response:n,isOrdered:e}){let[t,i]=H(),[r,s]=H();we(
()=>{$k(n,i).catch(l=>s(kt(l)))},[n]);let o=t&&u("p",{class:"muted",children:[u(he,{tone:r?"bad":"good",children:r?"Stopped":"Live"})," ",W(t.rows.length,"row")," since commit ",t.commit]});return u(ne,
{title:"Live result",tools:o,children:[r&&u(z,{tone:"bad",children:u("pre",{children:Se(r)})}),e&&u("p",{class:"muted",children:"New rows come at the end, whatever the ORDER BY."}),t?u(fr,{names:t.names,
rows:t.rows}):!r&&u("p",{class:"muted",children:"Loading\u2026"})]})}var dr=50,qk=10;function Pm(n){return n.replace(/(<[^\s<>]*>)|#.*/g,"$1")}function zk(n){let e=/\b(PREFIX\s*[^\s:]*:|BASE)\s*<[^\s<>]*>|\bVERSION\s*["'][^"']*["']/gi,t=Pm(n).replace(e," ");return/^\s*(INSERT|DELETE|WITH|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY)/i.
test(t)}function ch(n,e,t,i){let s={"content-type":`application/sparql-${e}`,accept:"application/sparql-results+json, text/turtle;q=0.9, */*;q=0.1"};return ot(n,{method:"POST",headers:s,body:t,signal:i})}
function Uk(n){let e=0,t=new TransformStream({transform(i,r){if((e+=i.length)>Nn)throw new Error;r.enqueue(i)}});return new Response(n.body?.pipeThrough(t)).text().catch(()=>{if(!(e>Nn))throw new Error(
"The answer was cut off. Add a LIMIT.")})}async function Gk(n,e,t){let i=await ch(n,"query",e,t),r=i.headers.get("content-type")?.includes("json"),s=i.headers.get("triplewire-partial")?.replace(", ","\
 and "),o=await Uk(i),l=async()=>(await ch(n,"query",e)).blob();return u(E,{children:[s&&u(z,{tone:"warn",children:["This covers only a part of the ",s,". See the settings max-history and keep-firings\
."]}),o===void 0?u(z,{tone:"warn",children:[u("p",{children:["The answer is over ",Nn/1e6," MB, which is too much to show."]}),u(hn,{label:"Download it",file:r?"rows.srj":"graph.ttl",text:l})]}):r?u(Cm,
{json:o}):u(Tm,{text:o})]})}function Kk(n){let e=[/\bline (\d+), column (\d+)/i,/\bat (\d+):(\d+)/,/\bline:(\d+), col:(\d+)/,/\bline (\d+):/],[,t,i=1]=e.map(r=>r.exec(n)).find(Boolean)?.map(Number)??[];
return t?{line:t,column:i}:void 0}async function Yk(n,e,t){let i=t&&await j("firings",{order:"newest",limit:1}),r=(await ch(`${n}/update`,"update",e)).headers.get("triplewire-commit");return r?i?u(Jk,
{commit:r,after:i.items[0]&&i.end}):u(z,{tone:"good",children:["That was commit ",r,". To see what it fired, ask for the right rules."]}):u(z,{tone:"plain",children:"The update changed nothing, so not\
hing fired."})}function Xk({text:n,children:e}){let t=ce(),i=[...Pm(n).matchAll(/\bPREFIX\s*([^\s:]*):\s*<([^\s<>]*)>/gi)],r=Object.fromEntries(i.map(([,l="",a=""])=>[l,a])),s=Object.entries(t.prefixes).
filter(([,l])=>!Object.values(r).includes(l)),o={...Object.fromEntries(s),...r};return u(xi.Provider,{value:{...t,prefixes:o},children:e})}function Lm(){let{dataset:n,prefixes:e,rights:t}=ce(),i=t.includes(
"read"),r=t.includes("rules"),s=i||t.includes("write"),o=Object.entries(e).slice(0,8).map(([O,C])=>`PREFIX ${O}: <${C}>
`),l=s&&!i?"INSERT DATA { }":"SELECT * { ?s ?p ?o } LIMIT 10",[a,h]=Gt("sparql",`${o.join("")}
${l}
`.trimStart()),c=K`../${n}`,[f,d]=Gt("sparql target",c),p=r?f===c&&!s?"history":f:c,[m,g]=H(),[v,w]=H(!1),b=me(null);we(()=>()=>b.current?.abort(),[]);let y=me(null),x=me(null),k=me(0),A=O=>g(u(Xk,{text:a,
children:O},++k.current));return u(E,{children:[u(X,{title:"SPARQL"}),u(We,{verb:"Run",submit:async O=>{g(void 0),b.current?.abort();let{signal:C}=b.current=new AbortController,_=O!==null&&O===y.current;
if(_||!zk(a)){w(!0);try{A(await(_?Dm:Gk)(`${p}/sparql`,a,C))}catch(I){if(!C.aborted)throw I;A(u(z,{tone:"plain",children:"The query was cancelled."}))}finally{w(!1)}}else if(p===c)A(await Yk(c,a,r));else
throw new Error("Only the dataset takes updates here.")},tools:u(E,{children:[i&&p===c&&u("button",{ref:y,onClick:O=>ki(O)&&O.preventDefault(),children:"Watch"}),v&&u("button",{type:"button",onClick:()=>b.
current?.abort(),children:"Cancel"}),r&&u("select",{"aria-label":"On",value:p,onChange:O=>d(O.currentTarget.value),children:[s&&u("option",{value:c,children:"The dataset"}),u("option",{value:"history",
children:"The history of firings"}),u("option",{value:"rules",children:"The rules"})]}),u("span",{class:"muted",children:"Ctrl+Enter runs it. An update is for real, and shows what it fired."})]}),helpFor:O=>{
let C=Kk(O);if(!C)return;let{line:_,column:I}=C;return u("button",{type:"button",class:"link",onClick:()=>x.current&&Ys(x.current,{line:_,column:I,endColumn:I}),children:["Go to line ",_]})},children:u(
$t,{label:"Query or update",isLarge:!0,text:a,set:h,view:x})}),u("div",{"aria-live":"polite",children:m})]})}function Jk({commit:n,after:e}){let t=me(0),i=async()=>{let r=[],s=e;do{let o=await j("firi\
ngs",{commit:n,after:s,limit:dr+1});r.push(...o.items),s=o.next}while(s&&r.length<=dr);return t.current+=1,r};return u(ne,{title:`What commit ${n} fired`,children:u(U,{loaded:q(i,[],t.current<qk?le:void 0),
children:r=>u(E,{children:[r.length?u(Js,{firings:r.slice(0,dr)}):u(Y,{children:["No rule fired. ",u("a",{href:"#/rules",children:"Open a rule"})," to see why not."]}),r.length>dr&&u("p",{class:"muted",
children:["These are the first ",dr,". ",u("a",{href:"#/firings",children:"See all firings"})]})]})})})}var uh=Object.keys(hh);function Im(){let n=ce(),e=q(()=>j("users"),[]),[t,i]=H(),[r,s]=H(0),o=()=>{i(void 0),s(r+1),[e,n].forEach(a=>a.reload())},l=async a=>(await te("DELETE",K`users/${a}`),o(),`The \
user ${a} was removed.`);return u(E,{children:[u(X,{title:"Users"}),u(U,{loaded:e,children:({items:a})=>u(E,{children:[a.length?u(re,{rows:a,id:h=>h.name,columns:{Name:({name:h})=>h===n.user?`${h} (yo\
u)`:h,Rights:({rights:h})=>h.join(", ")||"none",_Tools:h=>u("div",{class:"tools",children:[u("button",{"aria-label":`Change ${h.name}`,onClick:()=>i(h),children:"Change"}),u(oe,{label:"Remove",of:h.name,
confirm:`Remove the user ${h.name}?`,run:()=>l(h.name)})]})}}):u(Y,{children:"With no users, whoever reaches the server can write, and only this machine gets the console. Add one below. From then on e\
very client must log in, and you are logged in as that user."}),u(Qk,{user:t,usual:a.length?["read"]:uh,done:o},`${r} ${t?.name??""}`)]})})]})}function Qk({user:n,usual:e,done:t}){let[i,r]=H(""),[s,o]=H(
""),[l,a]=H(n?.rights),h=l??e,c=ce(),f=async()=>{if(n){let g={...ao(n.rights,h),password:s||void 0};await te("PATCH",K`users/${n.name}`,g)}else await te("POST","users",{name:i,password:s,rights:h});let p=n?.
name??i,m=c.user===null||n?.name===c.user&&Rr();return s&&m&&await Mr(p,s).catch(()=>{}),t(),`The user ${p} was saved.`},d=p=>a(uh.filter(m=>h.includes(m)!==(m===p)));return u(ne,{title:n?`Change ${n.
name}`:"Add a user",children:u(We,{verb:n?"Save":"Add the user",submit:f,cancel:n&&t,children:[!n&&u(Ee,{label:"Name",required:!0,value:i,set:r}),u(Ee,{label:n?"New password":"Password",hint:n?"Leave \
it empty to keep the old one":"8 characters or more",autocomplete:"new-password",required:!n,value:s,set:o}),u("fieldset",{children:[u("legend",{children:"Rights"}),uh.map(p=>u("label",{class:"choice",
children:[u("input",{type:"checkbox",checked:h.includes(p),onChange:()=>d(p)})," ",p," ",u("span",{class:"muted",children:hh[p]})]}))]})]})})}var fh={rules:{title:"Overview",rights:["rules"],view:({item:n})=>n?u(Mm,{name:n}):u(_p,{})},firings:{title:"Firings",rights:["rules"],view:({item:n,query:e})=>n?u(gp,{id:n}):u(yp,{filter:Si(e)})},instances:{
title:"Instances",rights:["rules"],view:({query:n})=>u(xp,{filter:Si(n)})},deliveries:{title:"Deliveries",rights:["rules"],view:({item:n,query:e})=>u(uc,{item:n,filter:Si(e)})},edit:{title:"Edit",rights:[
"rules"],view:({item:n,query:e})=>n?u(dp,{graph:e.get("graph"),example:n}):u(dc,{})},sparql:{title:"SPARQL",rights:["read","write","rules"],view:()=>u(Lm,{})},views:{title:"Views",rights:["rules"],view:()=>u(
Om,{})},commits:{title:"Commits",rights:["read","rules"],view:({item:n,query:e})=>u(ac,{item:n,about:Si(e).about})},cluster:{title:"Cluster",rights:["rules"],view:()=>u(tc,{})},sources:{title:"Sources",
rights:["sources"],view:()=>u(Nm,{})},users:{title:"Users",rights:["accounts"],view:()=>u(Im,{})},hosts:{title:"Hosts",rights:["accounts"],view:()=>u(sp,{})}},Zk="Your session has ended. If that happe\
ns right after a login, a load balancer is sending your requests to different servers.";async function eS(n){let e=localStorage.getItem(xt),t=await j("session");if(t.needed&&e&&(localStorage.getItem(xt)===
e&&(localStorage.removeItem(xt),n()),t=await j("session")),t.needed)return{ways:t};let i=await j("server"),r=i.rights.includes("rules")?await j("documents"):null;return Wh(i.user),{ways:t,session:{...i,
prefixes:r?.prefixes??{}}}}function Bm(n){let[e,t]=H(n.loginError),i=q(()=>eS(()=>t(Zk)),[]),{data:r,reload:s}=i;return we(()=>{addEventListener(So,s),addEventListener("storage",({key:o})=>o===xt&&s())},
[]),we(()=>r?.session&&t(void 0),[r]),r?.session?u(tS,{session:{...r.session,reload:s}},r.session.user):u("main",{children:u(U,{loaded:i,children:({ways:o})=>u(kp,{ways:o,error:e,done:s})})})}function tS({
session:n}){let e=Co(),t=Object.entries(fh).filter(([,{rights:h}])=>h.some(c=>n.rights.includes(c))),i=t.filter(([h])=>h!=="cluster"||n.frontEnd),r=e.page||t[0]?.[0],s=t.find(([h])=>h===r)?.[1],o=`${e.
page}/${e.item}?${e.query.get("graph")??""}`,[l,a]=[me(null),me(!0)];return dn(()=>(a.current||(l.current?.focus({preventScroll:!0}),n.reload()),a.current=!1,scrollTo(0,0),rc),[o]),u(xi.Provider,{value:n,
children:[u("button",{class:"skip",onClick:()=>l.current?.focus(),children:"Skip to the content"}),u("header",{class:"top",children:[u("a",{class:"brand",href:"#/",children:[u("svg",{viewBox:"0 0 24 2\
4","aria-hidden":"true",children:u("path",{d:"M2 5h20M2 19h20M2 12h6l2-3 4 6 2-3h6"})}),"Triplewire"]}),u("nav",{"aria-label":"Pages",children:i.map(([h,{title:c}])=>u("a",{href:`#/${h}`,"aria-current":h===
r?"page":void 0,children:c}))}),u("span",{class:"who",children:[n.user,Rr()&&u(Sp,{})]})]}),u("main",{ref:l,tabIndex:-1,children:u("div",{children:s?s.view(e):r?u(iS,{page:r}):u(nS,{})},o)}),u("footer",
{children:["Triplewire ",n.version," \xB7"," ",u(hn,{label:"API",file:"openapi.json",text:()=>Vm("api/openapi.json")})," \xB7"," ",u("a",{href:"ui/licences.txt",children:"Licences"})," \xB7 ",u(rS,{})]})]})}
async function Vm(n){return(await ot(n)).text()}function nS(){return u(E,{children:[u(X,{title:"Metrics"}),u("p",{class:"muted",children:"Your rights allow no other page."}),u(U,{loaded:q(()=>Vm("metr\
ics"),[]),children:n=>u("pre",{children:n})})]})}function iS({page:n}){let e=Object.hasOwn(fh,n)?fh[n]?.rights:void 0;return u(E,{children:[u(X,{title:e?"Not allowed":"No such page"}),u(Y,{children:[e&&
`This page needs the right ${e.join(" or ")}. Ask whoever manages users. `,u("a",{href:"#/",children:"Go to the start"})]})]})}function rS(){let[n,e]=H(localStorage.getItem("theme")??"light dark");return we(
()=>{document.documentElement.style.colorScheme=n,localStorage.setItem("theme",n)},[n]),u("select",{"aria-label":"Theme",value:n,onChange:t=>e(t.currentTarget.value),children:[u("option",{value:"light\
 dark",children:"Auto theme"}),u("option",{value:"light",children:"Light"}),u("option",{value:"dark",children:"Dark"})]})}var Fm=document.body.appendChild(document.createElement("div"));document.documentElement.
style.colorScheme=localStorage.getItem("theme")??"";Uh().then(()=>Ln(u(Bm,{}),Fm),n=>Ln(u(Bm,{loginError:kt(n)}),Fm));
