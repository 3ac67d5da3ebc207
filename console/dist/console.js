/* The notices of the libraries in this file are in licences.txt. */
var H=[{id:"orders",title:"Unpaid order",about:"Two triggers and a deadline",turtle:`# An order is placed, and is not paid within a minute.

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
`,rules:["Audited"],sample:{steps:[{update:"INSERT DATA { :a :p 1, 2 . GRAPH :g { :a :p 3 } }"},{update:"INSERT DATA { :a :p 1 } ; DELETE DATA { :a :p 9 }"},{update:"DROP ALL"}]}},{id:"order-flow",title:"\
Order flow",about:"Conditions on another store and a service, branches, and SOAP",turtle:`# An integration flow, in the operators of the Message Transformation Model: receive an order, validate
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
`,rules:["Nightly","StockLow"],sample:{data:":bolt :stock 3 ; :minimum 10 . :nut :stock 50 ; :minimum 10 .",steps:[{wait:"PT1H"},{wait:"PT1H"},{wait:"P2D"},{wait:"P1D"}]}}];var G,Ea,mp,Bt,Ts,Zi,Aa,Yi,Ta,Os,_s,_a,ni=Symbol.for("pv"),er={},tr=[],gp=/^m(i|n|o|s|text|space)$/,Ma=Array.isArray,Oa=tr.slice,Jt=Object.assign;function Xt(n){n&&n.parentNode&&n.remove()}function Xi(n,e,t,i,r){var s={type:n,props:e,key:t,ref:i,__k:null,__:null,__b:0,__e:null,__c:null,constructor:ni,__v:r||++Ea,__i:-1,__u:0};return!r&&G.vnode&&G.vnode(s),s}function D(n){return n.children}function Ji(n,e){this.props=n,this.context=e,this.__g=0}function Qt(n,e){if(e!=null){for(var t;e<n.__k.length;e++)if((t=n.__k[e])&&t.__e)return t.__e;if(typeof n.type!=
"function"||n.props.__P)return null}return n.__&&Qt(n.__,n.__i+1)}function Ms(n){(8&n.__g||(n.__g|=8,Bt.push(n),Zi++))&&Ts==G.debounceRendering||((Ts=G.debounceRendering)||queueMicrotask)(Ra)}function Ra(){
try{for(var n,e,t,i,r,s,o,l=1;Bt.length;)if(G.__k&&G.__k(),Bt.length>l&&Bt.sort(Aa),n=Bt.shift(),l=Bt.length,n&&8&n.__g&&(r=n.__P)&&(i=(e=n.__v).__e,s=[],o=[],(t=Jt({constructor:ni},e)).__v=e.__v+1,G.
vnode&&G.vnode(t),Rs(r,t,e,n.__n,r.namespaceURI,32&e.__u?[i]:null,s,i||Qt(e),32&e.__u,o),t.__v=e.__v,t.__.__k[t.__i]=t,La(s,t,o),e.__=e.__e=null,t.__e!=i))for(;(t=t.__)&&t.__c&&!t.props.__P;)t.__e=null,
t.__k.some(function(a){return a&&(t.__e=a.__e)})}finally{(Zi=Bt.length)&&(Ts||queueMicrotask)(Ra)}}function Da(n,e,t,i,r,s,o,l,a,h,c){var u,f,d,m,g,v,y,b=i.__k||tr;for(Ma(e)||(e=[e]),a=vp(t,e,b,a,v=e.
length),u=0;u<v;u++)(d=t.__k[u])!=null&&(f=~d.__i&&b[d.__i]||er,d.__i=u,y=Rs(n,d,f,r,s,o,l,a,h,c),m=d.__e,(f.ref!=d.ref||8&f.__u)&&(f.ref&&Ds(f.ref,null,d,f),d.ref&&c.push(d.ref,d.__c||m,d)),g=g||m,!(4&
d.__u)||d.__v&&a&&a==f.__e&&typeof d.type=="function"?typeof d.type=="function"&&y!==void 0?a=y:m&&(a=m.nextSibling):a=Pa(d,a,n,!f.__v),f.__&&(f.__=f.__e=null),d.__u&=-21);return t.__e=g,a}function vp(n,e,t,i,r){
var s,o,l,a,h,c,u,f,d,m=t.length,g=m,v=0,y=0,b=n.__k=Array(r);for(s=0;s<r;s++)(o=e[s])!=null&&typeof o!="boolean"&&typeof o!="function"?(typeof o!="object"||o.constructor===String?o=b[s]=Xi(null,o):Ma(
o)?o=b[s]=Xi(D,{children:o}):o.constructor===ni&&o.__b?o=b[s]=Xi(o.type,o.props,o.key,o.ref,o.__v):b[s]=o,a=s+v,o.__=n,o.__b=n.__b+1,l=null,~(h=o.__i=yp(o,t,a,g))&&(g--,(l=t[h])&&(l.__u|=2)),l&&l.__v?
(o.__u|=16,h==a-1?v--:h==a+1?v++:h!=a&&(h>a?v--:v++,y=1)):(~h||(r>m?v--:r<m&&v++),typeof o.type!="function"&&(o.__u|=4))):b[s]=null;if(y){for(c=[],u=[],s=0;s<r;s++)if((o=b[s])&&16&o.__u){for(v=0,f=c.length;v<
f;)c[d=v+f>>1]<o.__i?v=d+1:f=d;c[v]=o.__i,u[s]=v+1}for(v=c.length;s--;)u[s]&&(u[s]==v?v--:b[s].__u|=4)}if(g)for(s=0;s<m;s++)!(l=t[s])||2&l.__u||(l.__e==i&&(i=Qt(l)),Ps(l,l));return i}function Pa(n,e,t,i){
var r,s,o,l,a;if(typeof n.type=="function"){if(n.props.__P)return e;if(r=n.__k)for(s=0;s<r.length;s++)(o=r[s])&&(o.__=n,e=Pa(o,e,t,!1));return e}for(e&&!e.parentNode&&(e=Qt(n))&&!e.parentNode&&(e=null),
l=n.__e,a=e;a&&a.nodeType==8;)a=a.nextSibling;for(l!=a&&(!i&&t.moveBefore&&l.parentNode?t.moveBefore(l,e):t.insertBefore(l,e||null)),e=l;(e=e&&e.nextSibling)&&e.nodeType==8&&!e.data.startsWith("$s");)
;return e}function yp(n,e,t,i){var r,s=n.key,o=n.type,l=e[t],a=l&&!(2&l.__u);if(l===null&&s==null||a&&s==l.key&&o==l.type)return t;if(i>(a?1:0)){for(r=t-1;r>=0;r--)if((l=e[r])&&!(2&l.__u)&&s==l.key&&o==l.type)return r;
for(r=t+1;r<e.length;r++)if((l=e[r])&&!(2&l.__u)&&s==l.key&&o==l.type)return r}return-1}function Ca(n,e,t){t==null&&(t=""),e[0]=="-"?n.setProperty(e,t):n[e]=t}function Ki(n,e,t,i,r){var s,o;if(e=="sty\
le")if(typeof t=="string")n.style.cssText=t;else{if(typeof i=="string"&&(n.style.cssText=i=""),i)for(e in i)t&&e in t||Ca(n.style,e);if(t)for(e in t)i&&t[e]===i[e]||Ca(n.style,e,t[e])}else if(e[0]=="o"&&
e[1]=="n")typeof t!="function"&&(t=null),(n.__e||(n.__e={}))[e]=t,t&&typeof i=="function"||(o=_s[e]||(_s[e]=wp(e)),(n.__a||(n.__a={}))[e]=Os,s=e!=(e=e.replace(Ta,"$1")),(e=e.slice(2))[0]<"a"&&(e=e.toLowerCase()),
t?n.addEventListener(e,o,s):n.removeEventListener(e,o,s));else{if(r=="http://www.w3.org/2000/svg")e=e.replace(/xlink(H|:h)/,"h").replace(/sName$/,"s");else if(e!="width"&&e!="height"&&e!="href"&&e!="l\
ist"&&e!="form"&&e!="tabIndex"&&e!="download"&&e!="rowSpan"&&e!="colSpan"&&e!="role"&&e!="popover"&&e in n)try{return void(n[e]=t??"")}catch{}if(typeof t=="function")return;t==null||t===!1&&e[4]!="-"?
n.removeAttribute(e):n.setAttribute(e,e=="popover"&&t==1?"":t)}}function wp(n){return function(e){var t=this.__e;if(t){if(t=t[n],e[Yi]==null)e[Yi]=Os++;else if(e[Yi]<this.__a[n])return;return t(G.event?
G.event(e):e)}}}function Rs(n,e,t,i,r,s,o,l,a,h){var c,u,f,d,m,g,v,y,b,w,x,S,k,C,E,L,F,_,T=e.type;if(e.constructor!==ni)return null;128&t.__u&&(a=32&t.__u,c=t.__c.__z)&&(e.__u|=a,u=s=[],c.nodeType==8?
l=Qi(c,s):s.push(c),l=s[0]||l),(c=G.__b)&&c(e);e:if(typeof T=="function"){f=o.length;try{if(y=e.props,b=(c=T.prototype)&&c.render,w=(c=T.contextType)&&i[c.__c],x=c?w?w.props.value:c.__:i,(d=t.__c)?(e.
__c=d,2&d.__g&&(d.__g|=1)):(b?e.__c=d=new T(y,x):(e.__c=d=new Ji(y,x),d.constructor=T,d.render=xp),w&&w.sub(d),d.state||(d.state={}),d.__n=i,d.__g|=8,d.__h=[],d.__k=[]),b&&(d.__s||(d.__s=d.state),T.getDerivedStateFromProps&&
(d.__s==d.state&&(d.__s=Jt({},d.__s)),Jt(d.__s,T.getDerivedStateFromProps(y,d.__s)))),m=d.props,g=d.state,d.__v=e,t.__c){if(y!==m&&b&&!T.getDerivedStateFromProps&&d.componentWillReceiveProps&&d.componentWillReceiveProps(
y,x),e.__v==t.__v&&!(8&d.__g)||!(4&d.__g)&&d.shouldComponentUpdate&&d.shouldComponentUpdate(y,d.__s,x)===!1){e.__v!=t.__v&&(d.props=y,d.state=d.__s,d.__g&=-9),e.__e=t.__e,e.__k=t.__k,e.__k.some(function(V){
V&&(V.__=e)}),tr.push.apply(d.__h,d.__k),d.__k=[],d.__h.length&&o.push(d),l=Qt(t);break e}d.componentWillUpdate&&d.componentWillUpdate(y,d.__s,x),b&&d.componentDidUpdate&&d.__h.push(function(){d.componentDidUpdate(
m,g,v)})}else b&&!T.getDerivedStateFromProps&&d.componentWillMount&&d.componentWillMount(),b&&d.componentDidMount&&d.__h.push(d.componentDidMount);d.context=x,d.props=y,d.__P=n,d.__g&=-5,S=G.__r,k=b?1:
25;do d.__g&=-9,S&&S(e),c=d.render(d.props,d.state=d.__s,d.context);while(8&d.__g&&--k);b&&(tr.push.apply(d.__h,d.__k),d.__k=[]),d.state=d.__s,d.getChildContext&&(i=Jt({},i,d.getChildContext())),b&&t.
__c&&d.getSnapshotBeforeUpdate&&(v=d.getSnapshotBeforeUpdate(m,g)),C=c&&c.type===D&&c.key==null?c.props.children:c,y.__P&&(c=l,r=(n=y.__P).namespaceURI,a=s=null,t.props&&t.props.__P!=n&&(t.__k.some(function(V){
V&&Ps(V,V)}),t.__k=null),l=t.__k&&Qt(t,0)),l=Da(n,C,e,t,i,r,s,o,l,a,h),y.__P&&(e.__e=null,l=c),e.__u&=-161,u&&u.some(Xt),d.__h.length&&o.push(d),1&d.__g&&(d.__g&=-4)}catch(V){if(o.length=f,e.__v=null,
a||s)if(V&&V.then){if(e.__u|=128|a,s){for(~(F=s.indexOf(l||void 0))||(F=s.length);(_=s[F-1])&&_.nodeType==8;)F--;for(;F<s.length;F++)if(_=s[F])if(s[F]=null,E){if(_==L)break}else{if(_.nodeType!=8)break;
_.data.startsWith("$s")&&(L=Qi(E=_))}}if(!E){for(;l&&l.nodeType==8&&l.nextSibling;)l=l.nextSibling;E=l}(c=Qi(E=e.__c.__z||(e.__c.__z=E)))?(e.__e=E,l=c):e.__e=l,l=l&&l.nextSibling}else s&&s.some(Xt);else
e.__e=t.__e;e.__k||(e.__k=t.__k||[]),e.__k.some(function(N){N&&(N.__=e)}),V&&V.then||Na(e),(c=t.__c)&&c.__v!=e&&((e.__c=c).__v=e),G.__e(V,e,t)}}else l=e.__e=bp(t.__e,e,t,i,r,s,o,a,h,n);return(c=G.diffed)&&
c(e),l}function Qi(n,e){if(n&&n.nodeType==8&&n.data.startsWith("$s"))for(var t=1;n=n.nextSibling;){if(n.nodeType==8){if(n.data.startsWith("$s"))t++;else if(n.data.startsWith("/$s")&&!--t)return n}e&&e.
push(n)}}function Na(n){n&&(n.__c&&(n.__c.__g|=4),n.__k&&n.__k.some(Na))}function La(n,e,t){for(var i=0;i<t.length;)Ds(t[i++],t[i++],t[i++]);G.__c&&G.__c(e,n),n.some(function(r){try{n=r.__h,r.__h=[],n.
some(function(s){s.call(r)})}catch(s){G.__e(s,r.__v)}})}function bp(n,e,t,i,r,s,o,l,a,h){var c,u,f,d,m,g,v,y,b=t.props||er,w=e.props,x=e.type;if(x=="svg"?r="http://www.w3.org/2000/svg":x=="math"?r="ht\
tp://www.w3.org/1998/Math/MathML":r||(r="http://www.w3.org/1999/xhtml"),s){for(c=0;c<s.length;c++)if((m=s[c])&&(x?m.localName==x:m.nodeType==3)){n=m,s[c]=null;break}}if(!n){if(y=h.ownerDocument||document,
!x)return y.createTextNode(w);n=y.createElementNS(r,x,w.is?w:h),l&&(G.__m&&G.__m(e,s),l=!1),s=null}if(x){if(h=x=="template"&&n.content||n,s=x=="textarea"&&w.defaultValue!=null?null:s&&Oa.call(h.childNodes),
!l&&s)for(b={},c=0;c<n.attributes.length;c++)b[(m=n.attributes[c]).name]=m.value;for(c in b)m=b[c],c=="dangerouslySetInnerHTML"?f=m:c=="children"||c in w||c=="value"&&"defaultValue"in w||c=="checked"&&
"defaultChecked"in w||Ki(n,c,null,m,r);for(c in w)m=w[c],c=="children"?d=m:c=="dangerouslySetInnerHTML"?u=m:c=="value"?g=m:c=="checked"?v=m:l&&typeof m!="function"||b[c]===m||Ki(n,c,m,b[c],r);u?(l||f&&
(u.__html==f.__html||u.__html==n.innerHTML)||(n.innerHTML=u.__html),e.__k=[]):(f&&(n.textContent=""),(x=="foreignObject"||r=="http://www.w3.org/1998/Math/MathML"&&gp.test(x))&&(r="http://www.w3.org/19\
99/xhtml"),Da(h,d,e,t,i,r,s,o,s?s[0]:t.__k&&Qt(t,0),l,a),s&&s.some(Xt)),l&&x!="textarea"||(c="value",x=="progress"&&g==null?n.removeAttribute(c):g==null||g===n[c]&&(x!="progress"||g)||Ki(n,c,g,b[c],r),
c="checked",v!=null&&v!=n[c]&&Ki(n,c,v,b[c],r))}else b===w||l&&n.data==w||(n.data=w);return n}function Ds(n,e,t,i){try{typeof n=="function"?e?e.__x=n(e)||1:i&&(i=i.__c||i.__e)&&(e=i.__x)&&(i.__x=null,
typeof e=="function"?e():n(null)):n.current=e}catch(r){G.__e(r,t)}}function Ps(n,e,t){var i,r,s,o;if(G.unmount&&G.unmount(n),!(i=n.ref)||i.current&&i.current!=n.__e||Ds(i,null,e,n),i=n.__c){if(i.componentWillUnmount)
try{i.componentWillUnmount()}catch(l){G.__e(l,e)}i.__P=i.__n=null}if(i=n.__k)for(o=0;o<i.length;o++)i[o]&&Ps(i[o],e,typeof n.type!="function"||t&&!n.props.__P);t||((i=n.__c)&&(i=i.__z)&&(r=Qi(i,s=[]))&&
(i==n.__e&&s.some(Xt),Xt(r),Xt(i)),Xt(n.__e)),n.__e=n.__c=n.__=null}function xp(n,e,t){return this.constructor(n,t)}function ii(n,e){var t,i,r,s;G.__&&G.__(n,e),e.nodeType==9&&(e=e.documentElement),i=
(t=n&&32&n.__u)?null:e.__k,e.__k=Xi(D,{children:[n]}),r=[],s=[],Rs(e,e.__k,i||er,er,e.namespaceURI,i?null:e.firstChild?Oa.call(e.childNodes):null,r,i?i.__e:e.firstChild,t,s),La(r,e.__k,s),e.__k.props.
children=null}function Ba(n){function e(t){var i,r;return this.getChildContext||(i=new Set,(r={})[e.__c]=this,this.getChildContext=function(){return r},this.shouldComponentUpdate=function(s){this.props.value!=s.value&&
i.forEach(function(o){o.__g|=4,Ms(o)})},this.sub=function(s){i.add(s);var o=s.componentWillUnmount;s.componentWillUnmount=function(){i.delete(s),o&&o.call(s)}}),t.children}return e.__c="__cC"+_a++,e.__=
n,e.Provider=(e.Consumer=function(t,i){return t.children(i)}).contextType=e,e}G={__e:function(n,e,t,i){for(var r,s,o;e=e.__;)if((r=e.__c)&&(e=r.__v)&&!(1&r.__g)){r.__g|=4;try{if((o=(s=r.constructor)&&s.getDerivedStateFromError)&&r.setState(s.getDerivedStateFromError(n)),r.componentDidCatch&&
(r.componentDidCatch(n,i||{}),o=1),o&&8&r.__g)return void(r.__g|=2)}catch(l){n=l}}throw Zi=0,n}},Ea=0,mp=function(n){return n!=null&&n.constructor===ni},Ji.prototype.setState=function(n,e){var t=this.
__s;t&&t!=this.state||(t=this.__s=Jt({},this.state)),typeof n=="function"&&(n=n(Jt({},t),this.props)),n&&(Jt(t,n),this.__v&&(e&&this.__k.push(e),Ms(this)))},Ji.prototype.forceUpdate=function(n){this.__v&&
(this.__g|=4,n&&this.__h.push(n),Ms(this))},Ji.prototype.render=D,Bt=[],Zi=0,Aa=function(n,e){return n.__v.__b-e.__v.__b},Yi=Symbol(),Ta=/(PointerCapture)$|Capture$/i,Os=0,_s={},_a=0;var za,Ae,Ia,Ns=Object.is,nr=0,qa=[],ir=[],pe=G,Fa=pe.__r,Va=pe.diffed,Ha=pe.__c,Wa=pe.unmount;function si(n){var e=za++;pe.__h&&pe.__h(Ae,e,nr||n),nr=0;var t=Ae.__H||(Ae.__H={__:[],__h:[]});return t.
__[e]||(t.__[e]={})}function W(n){return nr=1,kp(Ka,n)}function kp(n,e,t){var i,r=si(2);return r.t=n,r.__c||(r.__=[t?t(e):Ka(void 0,e),function(s){var o=(r.__N||r.__)[0],l=r.t(o,s);Ns(o,l)||(r.__N=[l,
r.__[1]],r.__c.setState({}))}],r.__c=Ae,Ae.__f||(Ae.__f=!0,Ae.shouldComponentUpdate=(i=Ae.shouldComponentUpdate,function(s,o,l){var a=this.__H;if(!a)return!0;var h=!1,c=this.props!=s;if(a.__.some(function(f){
f.__N&&(h=!0,Ns(f.__[0],f.__N[0])||(c=!0))}),i){var u=i.call(this,s,o,l);return h?u||c:u}return!h||c}))),r.__}function Te(n,e){var t=si(3);!pe.__s&&Is(t.__H,e)&&(t.__P=!0,t.__=n,t.u=e,Ae.__H.__h.push(
t))}function oi(n,e){var t=si(4);!pe.__s&&Is(t.__H,e)&&(t.__P=!1,t.__=n,t.u=e,Ae.__h.push(t))}function me(n){return nr=5,Bs(function(){return{current:n}},[])}function Bs(n,e){var t=si(7);return Is(t.__H,e)&&(t.__=n(),t.__H=e),t.__}function Ua(n){var e=Ae.context[n.__c],t=si(9);return t.c=n,e?(t.__==null&&(t.__=!0,e.sub(Ae)),e.props.value):n.__}function Ga(n){for(var e,t=[],i=function(){try{ri(e)}catch(r){n?pe.__e(r,{__:(e=e.__P)&&e.__v}):(e.__c=function(){throw r},t.push(e))}};e=ir.shift();)i();ir=t}function Sp(){var n;do for(Ga(1);n=qa.shift();){
var e=n.__H;if(n.__P&&e)try{e.__h.some(ri),e.__h.some(Ls),e.__h=[]}catch(t){e.__h=[],pe.__e(t,n.__v)}}while(ir.length)}pe.__k=Ga,pe.__r=function(n){Fa&&Fa(n);var e=n.__c,t=e.__H;t&&(Ae==e?e.__h=[]:(t.
__h.some(ri),t.__h.some(Ls)),t.__h=[],t.__.some(function(i){i.__N&&(i.__=i.__N),i.u=i.__N=void 0})),Ae=e,za=0},pe.diffed=function(n){Va&&Va(n);var e=n.__c;e&&e.__H&&(e.__H.__h.length&&$a(qa.push(e)),e.
__H.__.some(function(t){t.u&&(t.__H=t.u)})),Ae=null},pe.__c=function(n,e){e.some(function(t){try{t.__h.some(ri),t.__h=t.__h.filter(function(i){return!i.__||Ls(i)})}catch(i){t.__h=[function(){throw i}]}}),
Ha&&Ha(n,e)},pe.unmount=function(n){Wa&&Wa(n);var e,t,i=n.__c;i&&i.__H&&(i.__H.__.some(function(r){try{if(r.__P&&r.__c){if(t===void 0){for(t=n.__;t&&(!t.__c||!t.__c.__P);)t=t.__;t=t&&t.__c}r.__P=t,$a(
ir.push(r))}else ri(r)}catch(s){e=s}}),i.__H=void 0,e&&pe.__e(e,i.__v))};var ja=typeof requestAnimationFrame=="function";function Cp(n){var e=function(){clearTimeout(t),ja&&cancelAnimationFrame(i),setTimeout(
n)},t=setTimeout(e,35),i=ja&&requestAnimationFrame(e)}function $a(n){n!=1&&Ia==pe.requestAnimationFrame||((Ia=pe.requestAnimationFrame)||Cp)(Sp)}function ri(n){var e=n.__c;typeof e=="function"&&(n.__c=
void 0,e())}function Ls(n){n.__c=n.__()}function Is(n,e){return!n||n.length!=e.length||e.some(function(t,i){return!Ns(t,n[i])})}function Ka(n,e){return typeof e=="function"?e(n):e}function K(n,...e){return String.raw(n,...e.map(encodeURIComponent))}function mt(n,e){let t=Object.entries(e).flatMap(([i,r])=>r?[[i,String(r)]]:[]);return t.length?`${n}?${new URLSearchParams(t).toString()}`:
n}async function xn(n,e={}){let t=new URL(n,location.origin+location.pathname),i=await fetch(t,{cache:"no-store",...e}).catch(()=>{throw new Error("The server does not answer. Check that triplewire se\
rve is running.")});if(i.ok)return i;let r=await i.text(),o=i.headers.get("content-type")==="application/problem+json"?JSON.parse(r).detail:r.trim(),l=i.status===401?". Reload the page to log in again\
.":"";throw new Error((o||`The server answered ${i.status}.`)+l)}async function de(n,e,t){let r=t===void 0?{}:{headers:{"content-type":"application/json"},body:JSON.stringify(t)},s=await xn(`api/${e}`,
{method:n,...r});return s.status===204?void 0:await s.json()}function Y(n,e={}){return de("GET",mt(n,e))}function kn(n){return n instanceof Error?n.message:String(n)}var be=1500;function J(n,e,t){let i=JSON.stringify(e),[r,s]=W(),[o,l]=W(0);return Te(()=>{let a,h=!1,c=async u=>{let f=u||!document.hidden?await n().then(d=>({data:d,error:void 0}),d=>({error:kn(d)})):
{};h||(s(d=>({...d?.key===i&&d,...f,key:i})),t&&(a=window.setTimeout(()=>{c(!1)},t)))};return c(!0),()=>{h=!0,clearTimeout(a)}},[i,o,t]),{...r?.key===i&&r,reload:()=>l(a=>a+1)}}function Sn(n,e){let[t,
i]=W(()=>JSON.parse(sessionStorage.getItem(n)??"null"));return[t??e,s=>{i(s),sessionStorage.removeItem(n);try{sessionStorage.setItem(n,JSON.stringify(s??null))}catch{}}]}function Z(n){return n.toLocaleString("en",{maximumFractionDigits:n<10?1:0})}function $(n,e,t=`${e}s`){return`${Z(n)} ${n===1?e:t}`}var Ya={day:864e5,hour:36e5,minute:6e4,second:1e3};function rr(n){let e=Object.
entries(Ya).find(([,t])=>n>=t&&n%t===0);return e?$(n/e[1],e[0]):`${Z(n)} ms`}function sr(n){let e=Object.values(Ya).find(t=>n>=t)??1;return rr(Math.round(n/e)*e)}function Xa(n){let e=new Date(n),t=e.toLocaleTimeString(
"sv"),i=e.toLocaleDateString("sv");return i===new Date().toLocaleDateString("sv")?t:`${i} ${t}`}function _e(n){return n.charAt(0).toUpperCase()+n.slice(1)}var Ep={rdf:"http://www.w3.org/1999/02/22-rdf\
-syntax-ns#",rdfs:"http://www.w3.org/2000/01/rdf-schema#",xsd:"http://www.w3.org/2001/XMLSchema#"};function Fs(n,e){return Object.entries({...Ep,...e}).filter(([,t])=>n.startsWith(t)&&/^[\p{L}\d_.-]+$/u.
test(n.slice(t.length))).map(([t,i])=>`${t}:${n.slice(i.length)}`)[0]}function Cn(n){return/^\w+:/.test(n)?n.replace(/.*[/#:](?=.)/,""):n}var Ap=Symbol.for("pv"),Tp=0;function p(n,e,t,i,r,s){e||(e={});var o,l,a=e;if("ref"in a&&typeof n!="function")for(l in a={},e)l=="ref"?o=e[l]:a[l]=e[l];var h={type:n,props:a,key:t,ref:o,__k:null,__:null,__b:0,__e:null,__c:null,constructor:Ap,
__v:--Tp,__i:-1,__u:0};return(r||s)&&(h.__source=r,h.__self=s),G.vnode&&G.vnode(h),h}function le({title:n,children:e}){return Te(()=>{document.title=`${n} \xB7 Triplewire`},[n]),p("div",{class:"heading",children:[p("h1",{children:n}),e]})}function ce(n){return p("section",{"aria-label":n.
title,children:[p("div",{class:"heading",children:[p("h2",{children:n.title}),n.tools]}),n.children]})}function se({children:n}){return p("p",{class:"empty",children:n})}function ue({tone:n,children:e}){
return p("div",{class:`notice ${n}`,role:n==="bad"?"alert":"status",children:e})}function Me({tone:n,children:e}){return p("span",{class:`badge ${n}`,children:e})}function te({loaded:n,otherwise:e,children:t}){
let{data:i,error:r,reload:s}=n;return p(D,{children:[r&&p(ue,{tone:"bad",children:[p("p",{children:_e(r)}),i!==void 0&&p("p",{children:"What is shown may be out of date."}),p("p",{class:"tools",children:[
p("button",{onClick:s,children:"Try again"})," ",i===void 0&&e]})]}),i===void 0?!r&&p("p",{class:"muted",children:"Loading\u2026"}):t(i)]})}var Qa=document.body.appendChild(document.createElement("div"));Object.assign(Qa,{className:"toast",role:"status"});var Ja;function or(n,e=!1){clearTimeout(Ja);let t=p("div",{class:`notice ${e?"bad":"\
good"}`,children:[_e(n??"")," ",e&&p("button",{onClick:()=>or(void 0),children:"Close"})]});ii(n?t:null,Qa),n&&!e&&(Ja=window.setTimeout(()=>or(void 0),6e3))}function li(n,e){let t=document.body.appendChild(
document.createElement("dialog"));return t.ariaLabel=e,ii(p("form",{method:"dialog",children:[p("p",{children:n}),p("div",{class:"tools",children:[p("button",{children:"Cancel"}),p("button",{class:"pr\
imary",value:"yes",children:e})]})]}),t),t.showModal(),new Promise(r=>{t.onclose=()=>{t.remove(),r(t.returnValue==="yes")}})}function Za(n,e){let[t,i]=W(!1);return[t,()=>{t||(i(!0),n().then(or,s=>e(kn(
s))).finally(()=>i(!1)))}]}function ge({label:n,run:e,confirm:t,of:i}){let[r,s]=Za(async()=>!t||await li(t,n)?e():void 0,o=>or(o,!0));return p("button",{type:"button","aria-busy":r,"aria-label":i&&`${n}\
 ${i}`,onClick:s,children:n})}function gt({verb:n,submit:e,tools:t,cancel:i,children:r}){let s=me(null);Te(()=>{i&&s.current?.querySelector("input")?.focus()},[]);let[o,l]=W(),[a,h]=Za(()=>(l(void 0),
e()),l);return p("form",{ref:s,class:"stack",onSubmit:c=>{c.preventDefault(),h()},onKeyDownCapture:c=>{c.key!=="Enter"||!(c.ctrlKey||c.metaKey)||(c.preventDefault(),c.stopPropagation(),c.currentTarget.
requestSubmit())},children:[r,p("div",{class:"tools",children:[p("button",{class:"primary","aria-busy":a,children:n}),t,i&&p("button",{type:"button",onClick:i,children:"Cancel"})]}),o&&p(ue,{tone:"bad",
children:p("pre",{children:o})})]})}function tt({label:n,value:e,set:t,hint:i,required:r,isSecret:s}){return p("label",{class:"field",children:[n,p("input",{...{value:e,required:r,placeholder:i,spellcheck:!1},
...s?{type:"password",autocomplete:"new-password"}:{type:"text"},onInput:l=>t(l.currentTarget.value)})]})}function xe({rows:n,id:e,columns:t}){let i=Object.entries(t).map(([r,s])=>{let o={"#":"number",_:"acts"}[r.charAt(0)];return{title:o?r.slice(1):r,kind:o,cell:s}});return p("div",{class:"table",children:p(
"table",{children:[p("thead",{children:p("tr",{children:i.map(({title:r,kind:s})=>p("th",{class:s,children:s==="acts"?p("span",{class:"unseen",children:r}):r}))})}),p("tbody",{children:n.map((r,s)=>p(
"tr",{children:i.map(({title:o,kind:l,cell:a})=>p("td",{class:l,"data-title":o,children:a(r)}))},e(r,s)))})]})})}function It(n,e,t){let[i,r]=W([]),s=i.at(-1),l=J(()=>Y(n,{limit:25,...e,after:s}),[n,e,
s],t),a=l.data?.next,h=(a??s)&&p("div",{class:"tools pager",children:[p("button",{"aria-disabled":!s,onClick:()=>r(i.slice(0,-1)),children:"Previous"}),p("span",{class:"muted",children:["Page ",i.length+
1]}),p("button",{"aria-disabled":!a,onClick:()=>a&&r([...i,a]),children:"Next"})]});return{loaded:l,isFirst:!s,pager:h}}var Vs=Ba(null);function Ve(){return Ua(Vs)}function eh(){let[n,e]=W(location.hash);Te(()=>addEventListener("hashchange",()=>e(location.hash)),[]);let[,t="",i="",r]=/^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(
n)??[],s=new URLSearchParams(`item=${i}`).get("item")??"";return{page:t,item:s,query:new URLSearchParams(r)}}function He({text:n,most:e=200}){let[t,i]=W(!1);return n.length<=1.25*e?p(D,{children:n}):p(D,{children:[t?n:`${n.slice(0,e)}\u2026`," ",p("button",{type:"button",class:"link",onClick:()=>i(!t),children:t?
"less":$(n.length-e,"more character")})]})}function ke({time:n}){return p("time",{dateTime:n,title:n,children:Xa(n)})}function Zt({name:n}){return p("a",{class:"name",href:K`#/rules/${n}`,children:n})}
function Ge({fields:n}){let{prefixes:e}=Ve(),t=Object.entries(n).map(([i,r])=>{let s=Fs(String(r),e);return p("span",{class:"pair",children:[p("span",{class:"muted",children:i})," ",p("code",{title:s&&
String(r),children:p(He,{text:s??(r===""?'""':String(r)),most:120})})]})});return p("span",{class:"pairs",children:t.length?t:p("span",{class:"muted",children:"no fields"})})}function lr({term:n}){let{
prefixes:e}=Ve(),t=c=>Fs(c,e)??`<${c}>`,{type:i,value:r,datatype:s,"xml:lang":o}=n,l=/XMLSchema#(integer|decimal|boolean)$/.test(s??""),a=o?`@${o}`:s?`^^${t(s)}`:"",h=l?r:JSON.stringify(r)+a;return p(
"code",{class:i,title:i==="uri"?r:void 0,children:p(He,{text:i==="uri"?t(r):i==="bnode"?`_:${r}`:h})})}function th({deleted:n=[],inserted:e=[]}){let t=(i,r)=>s=>p("li",{class:i,children:[p("span",{class:"\
sign",role:"img","aria-label":i,children:r}),p("span",{children:[[s.subj,s.pred,s.obj].map(o=>p(D,{children:[o?p(lr,{term:o}):p("code",{title:"The rule hides it",children:"[]"})," "]})),s.graph&&p(D,{
children:["in ",p(lr,{term:s.graph})]})]})]});return p("ul",{class:"quads",children:[n.map(t("removed","\u2212")),e.map(t("added","+"))]})}function nh({isDead:n}){let e=n?"dead":"pending",{loaded:t,pager:i,isFirst:r}=It("deliveries",{state:e},be),s=J(()=>Y("status"),[],be),{pending:o=0,dead:l=0}=s.data??{},a=()=>[t,s].forEach(u=>u.reload()),
h=(u,f,d)=>async()=>{let{count:m}=await de(u,f);return a(),`${$(m,"dead letter")} ${d}.`},c=n?"There are no dead letters. A delivery comes here when its receiver refuses it for good, or its retries ru\
n out.":"Nothing waits. A delivery stays here until its action has run.";return p(D,{children:[p(le,{title:"Deliveries",children:n&&l>0&&p("div",{class:"tools",children:[p(ge,{label:"Retry all",confirm:`\
Send ${$(l,"dead letter")} again?`,run:h("POST","deliveries/dead/retry","queued again")}),p(ge,{label:"Discard all",confirm:`Discard ${$(l,"dead letter")} for good?`,run:h("DELETE","deliveries/dead","\
discarded")})]})}),p("nav",{class:"tabs","aria-label":"State",children:[p("a",{href:"#/deliveries","aria-current":!n,children:["Pending ",s.data&&`(${Z(o)})`]}),p("a",{href:"#/deliveries/dead","aria-c\
urrent":n,children:["Dead letters ",s.data&&`(${Z(l)})`]})]}),p(te,{loaded:t,children:({items:u})=>u.length?p(_p,{items:u,reload:a}):p(se,{children:[r?c:"This page has emptied. Go to the one before.",
" ",p("a",{href:"#/firings",children:"See the firings"})]})}),i]})}function _p({items:n,reload:e}){return p(xe,{rows:n,id:t=>t.id,columns:{Firing:({action:t,firing:i,event:{data:r,time:s}})=>p(D,{children:[
p("p",{children:[t?p("a",{class:"name",href:K`#/firings/${i}`,children:r.rule}):r.rule," ",p(ke,{time:s})]}),p(Ge,{fields:r.fields})]}),Action:({action:t})=>t?p("span",{class:"name",children:Cn(t)}):"\
None: the rule's query failed","#Attempts":({attempts:t})=>Z(t),Outcome:({error:t,nextAttempt:i})=>p(D,{children:[t&&p("p",{class:"alarm",children:p(He,{text:t})}),!t&&!i&&p("p",{class:"muted",children:"\
Under way, or behind others of its key"}),i&&p("p",{children:["Next at ",p(ke,{time:i})]})]}),_Tools:({id:t,action:i})=>p(Hs,{id:t,isLost:!i,reload:e})}})}function Hs(n){let{id:e,isLost:t,reload:i}=n,
r=(o,l,a)=>async()=>(await de(o,l).finally(i),`Delivery ${e} ${a}.`),s=`delivery ${e}`;return p("div",{class:"tools",children:[!t&&p(ge,{label:"Retry",of:s,run:r("POST",K`deliveries/${e}/retry`,"is du\
e now")}),p(ge,{label:"Discard",of:s,confirm:"Discard this delivery? It will never be sent.",run:r("DELETE",K`deliveries/${e}`,"was discarded")})]})}var ih=10;function rh(){let n=J(()=>Y("documents"),[]),e=J(()=>Y("rules"),[]).data?.items.map(({name:r})=>r),[t,i]=W(!1);return p(D,{children:[p(le,{title:"Edit rules",children:p("a",{class:"button pr\
imary",href:"#/edit/blank",children:"Start with a plain rule"})}),p(ce,{title:"Your rules",children:p(te,{loaded:n,children:({items:r})=>r.length?p(D,{children:[p(xe,{rows:t?r:r.slice(0,ih),id:s=>s.graph,
columns:{Document:({graph:s,name:o,isFile:l})=>p("a",{href:mt("#/edit/saved",{graph:s}),children:l?o:s}),"Kept in":({isFile:s})=>s?"A file, read-only here":"The server"}}),!t&&r.length>ih&&p("p",{class:"\
tools pager",children:p("button",{onClick:()=>i(!0),children:["Show all ",$(r.length,"document")]})})]}):p(se,{children:"There are none yet. Pick an example below, try it, and save it."})})}),p(ce,{title:"\
Start from an example",children:p("div",{class:"cards",children:H.map(({id:r,title:s,about:o,rules:l})=>{let a=l.findLast(h=>e?.includes(h));return p("a",{class:"tile",href:a?K`#/rules/${a}`:K`#/edit/${r}`,
children:[p("b",{children:[s," ",a&&p(Me,{tone:"good",children:[a," is loaded"]})]}),p("span",{class:"muted",children:o})]})})})})]})}var js=[],ah=[];(()=>{let n="lc,34,7n,7,7b,19,,,,2,,2,,,20,b,1c,l,g,,2t,7,2,6,2,2,,4,z,,u,r,2j,b,1m,9,9,,o,4,,9,,3,,5,17,3,1n,9,16,o,,x,1i,3,,i,,7,a,2,t,3,1k,,,7,2,2,2,3,9,,a,2,q,,2,3,1k,,,5,4,2,2,3,3\
,,u,2,3,,b,3,1k,,,8,,3,,3,k,2,m,6,,3,1k,,,7,2,2,2,3,7,3,a,2,u,,1n,5,3,3,,4,9,,14,5,1j,,,7,,3,,4,7,2,b,2,t,3,1k,,,7,,3,,4,7,2,b,2,f,,c,4,1j,2,,7,,3,,4,9,,a,2,t,3,1y,,4,6,,,,8,i,2,1p,,,8,c,8,2q,,,a,b,7,\
21,2,r,,,,,,4,2,1d,k,,2,5,b,,10,9,,2u,b,,6,n,4,4,3,g,4,d,,,3,6,,f,,jj,3,qa,4,s,3,t,2,u,2,1s,w,9,,19,3,,,39,2,y,,3a,c,4,c,63,5,1l,a,,,,,2,o,2,,1c,1a,2,c,k,5,1b,h,12,9,c,3,u,d,1k,e,1c,k,48,3,,l,4,,6,,2,\
3,5i,1s,ek,,5f,x,2da,3,3x,,2o,w,fe,6,2x,2,n9w,4,,a,w,2,28,2,7k,,3,,4,,n,5,4,,2b,2,1e,i,q,i,d,,12,8,p,d,18,4,1b,e,10,,1v,e,c,,8,2,1a,,1f,,,3,2,2,5,2,,,15,5,5,2,6k,8,,2,fn4,,kh,g,g,g,a6,2,gt,,6a,,45,5,1\
ae,3,,2,5,4,14,3,4,,4l,2,fx,4,1t,5,8t,2,25,6,1y,b,1d,4,3e,3,1h,f,15,,2,2,a,4,19,b,7,,1p,3,10,e,g,2,18,,c,3,1c,e,8,4,,2,2k,c,6,,2,,4d,c,l,4,1j,2,,7,2,2,2,3,9,,a,2,2,7,3,5,1v,9,,,2,,,4,,5,,,e,2,2a,i,n,,\
29,k,6j,7,2,9,r,2,2a,h,2y,d,2t,3,2,a,74,f,6t,6,,2,2,4,,,,2,3x,7,2,7,3,,s,a,14,7,,4,8,,9,b,1a,g,5i,8,5j,8,,8,2a,m,,e,3e,6,3,,,2,,7,,,1u,5,,2,,5,9n,4,9,2,,,1c,7,3,5,n,,44l,,6,f,8ug,i,1xc,5,1n,7,t4,,,1j,\
7,4,29,,b,2,f57,2,3mp,1a,2,n,f2,5,3,6,8,8,2,7,u,4,44,3,1iz,1j,4,1e,8,,e,,m,5,,f,11s,7,,h,2,7,,2,,5,2s,,4g,7,af,,1p,4,e4,4,72,2,6r,,2,,7,2,5,,d6,7,31,7,240,5".split(",").map(e=>e?parseInt(e,36):1);for(let e=0,
t=0;e<n.length;e++)(e%2?ah:js).push(t=t+n[e])})();function Mp(n){if(n<768)return!1;for(let e=0,t=js.length;;){let i=e+t>>1;if(n<js[i])t=i;else if(n>=ah[i])e=i+1;else return!0;if(e==t)return!1}}function sh(n){
return n>=127462&&n<=127487}var oh=8205;function hh(n,e,t=!0,i=!0){return(t?ch:Op)(n,e,i)}function ch(n,e,t){if(e==n.length)return e;e&&uh(n.charCodeAt(e))&&fh(n.charCodeAt(e-1))&&e--;let i=Ws(n,e);for(e+=lh(i);e<n.length;){let r=Ws(
n,e);if(i==oh||r==oh||t&&Mp(r))e+=lh(r),i=r;else if(sh(r)){let s=0,o=e-2;for(;o>=0&&sh(Ws(n,o));)s++,o-=2;if(s%2==0)break;e+=2}else break}return e}function Op(n,e,t){for(;e>1;){let i=ch(n,e-2,t);if(i<
e)return i;e--}return 0}function Ws(n,e){let t=n.charCodeAt(e);if(!fh(t)||e+1==n.length)return t;let i=n.charCodeAt(e+1);return uh(i)?(t-55296<<10)+(i-56320)+65536:t}function uh(n){return n>=56320&&n<
57344}function fh(n){return n>=55296&&n<56320}function lh(n){return n<65536?1:2}var q=class n{lineAt(e){if(e<0||e>this.length)throw new RangeError(`Invalid position ${e} in document of length ${this.length}`);return this.lineInner(e,!1,1,0)}line(e){if(e<1||e>this.lines)throw new RangeError(
`Invalid line number ${e} in ${this.lines}-line document`);return this.lineInner(e,!0,1,0)}replace(e,t,i){[e,t]=Mn(this,e,t);let r=[];return this.decompose(0,e,r,2),i.length&&i.decompose(0,i.length,r,
3),this.decompose(t,this.length,r,1),An.from(r,this.length-(t-e)+i.length)}append(e){return this.replace(this.length,this.length,e)}slice(e,t=this.length){[e,t]=Mn(this,e,t);let i=[];return this.decompose(
e,t,i,0),An.from(i,t-e)}eq(e){if(e==this)return!0;if(e.length!=this.length||e.lines!=this.lines)return!1;let t=this.scanIdentical(e,1),i=this.length-this.scanIdentical(e,-1),r=new rn(this),s=new rn(e);
for(let o=t,l=t;;){if(r.next(o),s.next(o),o=0,r.lineBreak!=s.lineBreak||r.done!=s.done||r.value!=s.value)return!1;if(l+=r.value.length,r.done||l>=i)return!0}}iter(e=1){return new rn(this,e)}iterRange(e,t=this.
length){return new fr(this,e,t)}iterLines(e,t){let i;if(e==null)i=this.iter();else{t==null&&(t=this.lines+1);let r=this.line(e).from;i=this.iterRange(r,Math.max(r,t==this.lines+1?this.length:t<=1?0:this.
line(t-1).to))}return new dr(i)}toString(){return this.sliceString(0)}toJSON(){let e=[];return this.flatten(e),e}constructor(){}static of(e){if(e.length==0)throw new RangeError("A document must have a\
t least one line");return e.length==1&&!e[0]?n.empty:e.length<=32?new We(e):An.from(We.split(e,[]))}},We=class n extends q{constructor(e,t=Rp(e)){super(),this.text=e,this.length=t}get lines(){return this.
text.length}get children(){return null}lineInner(e,t,i,r){for(let s=0;;s++){let o=this.text[s],l=r+o.length;if((t?i:l)>=e)return new zs(r,l,i,o);r=l+1,i++}}decompose(e,t,i,r){let s=e<=0&&t>=this.length?
this:new n(dh(this.text,e,t),Math.min(t,this.length)-Math.max(0,e));if(r&1){let o=i.pop(),l=ur(s.text,o.text.slice(),0,s.length);if(l.length<=32)i.push(new n(l,o.length+s.length));else{let a=l.length>>
1;i.push(new n(l.slice(0,a)),new n(l.slice(a)))}}else i.push(s)}replace(e,t,i){if(!(i instanceof n))return super.replace(e,t,i);[e,t]=Mn(this,e,t);let r=ur(this.text,ur(i.text,dh(this.text,0,e)),t),s=this.
length+i.length-(t-e);return r.length<=32?new n(r,s):An.from(n.split(r,[]),s)}sliceString(e,t=this.length,i=`
`){[e,t]=Mn(this,e,t);let r="";for(let s=0,o=0;s<=t&&o<this.text.length;o++){let l=this.text[o],a=s+l.length;s>e&&o&&(r+=i),e<a&&t>s&&(r+=l.slice(Math.max(0,e-s),t-s)),s=a+1}return r}flatten(e){for(let t of this.
text)e.push(t)}scanIdentical(){return 0}static split(e,t){let i=[],r=-1;for(let s of e)i.push(s),r+=s.length+1,i.length==32&&(t.push(new n(i,r)),i=[],r=-1);return r>-1&&t.push(new n(i,r)),t}},An=class n extends q{constructor(e,t){
super(),this.children=e,this.length=t,this.lines=0;for(let i of e)this.lines+=i.lines}lineInner(e,t,i,r){for(let s=0;;s++){let o=this.children[s],l=r+o.length,a=i+o.lines-1;if((t?a:l)>=e)return o.lineInner(
e,t,i,r);r=l+1,i=a+1}}decompose(e,t,i,r){for(let s=0,o=0;o<=t&&s<this.children.length;s++){let l=this.children[s],a=o+l.length;if(e<=a&&t>=o){let h=r&((o<=e?1:0)|(a>=t?2:0));o>=e&&a<=t&&!h?i.push(l):l.
decompose(e-o,t-o,i,h)}o=a+1}}replace(e,t,i){if([e,t]=Mn(this,e,t),i.lines<this.lines)for(let r=0,s=0;r<this.children.length;r++){let o=this.children[r],l=s+o.length;if(e>=s&&t<=l){let a=o.replace(e-s,
t-s,i),h=this.lines-o.lines+a.lines;if(a.lines<h>>4&&a.lines>h>>6){let c=this.children.slice();return c[r]=a,new n(c,this.length-(t-e)+i.length)}return super.replace(s,l,a)}s=l+1}return super.replace(
e,t,i)}sliceString(e,t=this.length,i=`
`){[e,t]=Mn(this,e,t);let r="";for(let s=0,o=0;s<this.children.length&&o<=t;s++){let l=this.children[s],a=o+l.length;o>e&&s&&(r+=i),e<a&&t>o&&(r+=l.sliceString(e-o,t-o,i)),o=a+1}return r}flatten(e){for(let t of this.
children)t.flatten(e)}scanIdentical(e,t){if(!(e instanceof n))return 0;let i=0,[r,s,o,l]=t>0?[0,0,this.children.length,e.children.length]:[this.children.length-1,e.children.length-1,-1,-1];for(;;r+=t,
s+=t){if(r==o||s==l)return i;let a=this.children[r],h=e.children[s];if(a!=h)return i+a.scanIdentical(h,t);i+=a.length+1}}static from(e,t=e.reduce((i,r)=>i+r.length+1,-1)){let i=0;for(let d of e)i+=d.lines;
if(i<32){let d=[];for(let m of e)m.flatten(d);return new We(d,t)}let r=Math.max(32,i>>5),s=r<<1,o=r>>1,l=[],a=0,h=-1,c=[];function u(d){let m;if(d.lines>s&&d instanceof n)for(let g of d.children)u(g);else
d.lines>o&&(a>o||!a)?(f(),l.push(d)):d instanceof We&&a&&(m=c[c.length-1])instanceof We&&d.lines+m.lines<=32?(a+=d.lines,h+=d.length+1,c[c.length-1]=new We(m.text.concat(d.text),m.length+1+d.length)):
(a+d.lines>r&&f(),a+=d.lines,h+=d.length+1,c.push(d))}function f(){a!=0&&(l.push(c.length==1?c[0]:n.from(c,h)),h=-1,a=c.length=0)}for(let d of e)u(d);return f(),l.length==1?l[0]:new n(l,t)}};q.empty=new We(
[""],0);function Rp(n){let e=-1;for(let t of n)e+=t.length+1;return e}function ur(n,e,t=0,i=1e9){for(let r=0,s=0,o=!0;s<n.length&&r<=i;s++){let l=n[s],a=r+l.length;a>=t&&(a>i&&(l=l.slice(0,i-r)),r<t&&
(l=l.slice(t-r)),o?(e[e.length-1]+=l,o=!1):e.push(l)),r=a+1}return e}function dh(n,e,t){return ur(n,[""],e,t)}var rn=class{constructor(e,t=1){this.dir=t,this.done=!1,this.lineBreak=!1,this.value="",this.
nodes=[e],this.offsets=[t>0?1:(e instanceof We?e.text.length:e.children.length)<<1]}nextInner(e,t){for(this.done=this.lineBreak=!1;;){let i=this.nodes.length-1,r=this.nodes[i],s=this.offsets[i],o=s>>1,
l=r instanceof We?r.text.length:r.children.length;if(o==(t>0?l:0)){if(i==0)return this.done=!0,this.value="",this;t>0&&this.offsets[i-1]++,this.nodes.pop(),this.offsets.pop()}else if((s&1)==(t>0?0:1)){
if(this.offsets[i]+=t,e==0)return this.lineBreak=!0,this.value=`
`,this;e--}else if(r instanceof We){let a=r.text[o+(t<0?-1:0)];if(this.offsets[i]+=t,a.length>Math.max(0,e))return this.value=e==0?a:t>0?a.slice(e):a.slice(0,a.length-e),this;e-=a.length}else{let a=r.
children[o+(t<0?-1:0)];e>a.length?(e-=a.length,this.offsets[i]+=t):(t<0&&this.offsets[i]--,this.nodes.push(a),this.offsets.push(t>0?1:(a instanceof We?a.text.length:a.children.length)<<1))}}}next(e=0){
return e<0&&(this.nextInner(-e,-this.dir),e=this.value.length),this.nextInner(e,this.dir)}},fr=class{constructor(e,t,i){this.value="",this.done=!1,this.cursor=new rn(e,t>i?-1:1),this.pos=t>i?e.length:
0,this.from=Math.min(t,i),this.to=Math.max(t,i)}nextInner(e,t){if(t<0?this.pos<=this.from:this.pos>=this.to)return this.value="",this.done=!0,this;e+=Math.max(0,t<0?this.pos-this.to:this.from-this.pos);
let i=t<0?this.pos-this.from:this.to-this.pos;e>i&&(e=i),i-=e;let{value:r}=this.cursor.next(e);return this.pos+=(r.length+e)*t,this.value=r.length<=i?r:t<0?r.slice(r.length-i):r.slice(0,i),this.done=!this.
value,this}next(e=0){return e<0?e=Math.max(e,this.from-this.pos):e>0&&(e=Math.min(e,this.to-this.pos)),this.nextInner(e,this.cursor.dir)}get lineBreak(){return this.cursor.lineBreak&&this.value!=""}},
dr=class{constructor(e){this.inner=e,this.afterBreak=!0,this.value="",this.done=!1}next(e=0){let{done:t,lineBreak:i,value:r}=this.inner.next(e);return t&&this.afterBreak?(this.value="",this.afterBreak=
!1):t?(this.done=!0,this.value=""):i?this.afterBreak?this.value="":(this.afterBreak=!0,this.next()):(this.value=r,this.afterBreak=!1),this}get lineBreak(){return!1}};typeof Symbol<"u"&&(q.prototype[Symbol.
iterator]=function(){return this.iter()},rn.prototype[Symbol.iterator]=fr.prototype[Symbol.iterator]=dr.prototype[Symbol.iterator]=function(){return this});var zs=class{constructor(e,t,i,r){this.from=
e,this.to=t,this.number=i,this.text=r}get length(){return this.to-this.from}};function Mn(n,e,t){return e=Math.max(0,Math.min(n.length,e)),[e,Math.max(e,Math.min(n.length,t))]}function ye(n,e,t=!0,i=!0){
return hh(n,e,t,i)}function Dp(n){return n>=56320&&n<57344}function Pp(n){return n>=55296&&n<56320}function yh(n,e){let t=n.charCodeAt(e);if(!Pp(t)||e+1==n.length)return t;let i=n.charCodeAt(e+1);return Dp(
i)?(t-55296<<10)+(i-56320)+65536:t}function wh(n){return n<65536?1:2}var qs=/\r\n?|\n/,Oe=(function(n){return n[n.Simple=0]="Simple",n[n.TrackDel=1]="TrackDel",n[n.TrackBefore=2]="TrackBefore",n[n.TrackAfter=3]="TrackAfter",n})(Oe||(Oe=
{})),Mt=class n{constructor(e){this.sections=e}get length(){let e=0;for(let t=0;t<this.sections.length;t+=2)e+=this.sections[t];return e}get newLength(){let e=0;for(let t=0;t<this.sections.length;t+=2){
let i=this.sections[t+1];e+=i<0?this.sections[t]:i}return e}get empty(){return this.sections.length==0||this.sections.length==2&&this.sections[1]<0}iterGaps(e){for(let t=0,i=0,r=0;t<this.sections.length;){
let s=this.sections[t++],o=this.sections[t++];o<0?(e(i,r,s),r+=s):r+=o,i+=s}}iterChangedRanges(e,t=!1){Us(this,e,t)}get invertedDesc(){let e=[];for(let t=0;t<this.sections.length;){let i=this.sections[t++],
r=this.sections[t++];r<0?e.push(i,r):e.push(r,i)}return new n(e)}composeDesc(e){return this.empty?e:e.empty?this:bh(this,e)}mapDesc(e,t=!1){return e.empty?this:Gs(this,e,t)}mapPos(e,t=-1,i=Oe.Simple){
let r=0,s=0;for(let o=0;o<this.sections.length;){let l=this.sections[o++],a=this.sections[o++],h=r+l;if(a<0){if(h>e)return s+(e-r);s+=l}else{if(i!=Oe.Simple&&h>=e&&(i==Oe.TrackDel&&r<e&&h>e||i==Oe.TrackBefore&&
r<e||i==Oe.TrackAfter&&h>e))return null;if(h>e||h==e&&t<0&&!l)return e==r||t<0?s:s+a;s+=a}r=h}if(e>r)throw new RangeError(`Position ${e} is out of range for changeset of length ${r}`);return s}touchesRange(e,t=e){
for(let i=0,r=0;i<this.sections.length&&r<=t;){let s=this.sections[i++],o=this.sections[i++],l=r+s;if(o>=0&&r<=t&&l>=e)return r<e&&l>t?"cover":!0;r=l}return!1}toString(){let e="";for(let t=0;t<this.sections.
length;){let i=this.sections[t++],r=this.sections[t++];e+=(e?" ":"")+i+(r>=0?":"+r:"")}return e}toJSON(){return this.sections}static fromJSON(e){if(!Array.isArray(e)||e.length%2||e.some(t=>typeof t!="\
number"))throw new RangeError("Invalid JSON representation of ChangeDesc");return new n(e)}static create(e){return new n(e)}},Re=class n extends Mt{constructor(e,t){super(e),this.inserted=t}apply(e){if(this.
length!=e.length)throw new RangeError("Applying change set to a document with the wrong length");return Us(this,(t,i,r,s,o)=>e=e.replace(r,r+(i-t),o),!1),e}mapDesc(e,t=!1){return Gs(this,e,t,!0)}invert(e){
let t=this.sections.slice(),i=[];for(let r=0,s=0;r<t.length;r+=2){let o=t[r],l=t[r+1];if(l>=0){t[r]=l,t[r+1]=o;let a=r>>1;for(;i.length<a;)i.push(q.empty);i.push(o?e.slice(s,s+o):q.empty)}s+=o}return new n(
t,i)}compose(e){return this.empty?e:e.empty?this:bh(this,e,!0)}map(e,t=!1){return e.empty?this:Gs(this,e,t,!0)}iterChanges(e,t=!1){Us(this,e,t)}get desc(){return Mt.create(this.sections)}filter(e){let t=[],
i=[],r=[],s=new sn(this);e:for(let o=0,l=0;;){let a=o==e.length?1e9:e[o++];for(;l<a||l==a&&s.len==0;){if(s.done)break e;let c=Math.min(s.len,a-l);Se(r,c,-1);let u=s.ins==-1?-1:s.off==0?s.ins:0;Se(t,c,
u),u>0&&Ft(i,t,s.text),s.forward(c),l+=c}let h=e[o++];for(;l<h;){if(s.done)break e;let c=Math.min(s.len,h-l);Se(t,c,-1),Se(r,c,s.ins==-1?-1:s.off==0?s.ins:0),s.forward(c),l+=c}}return{changes:new n(t,
i),filtered:Mt.create(r)}}toJSON(){let e=[];for(let t=0;t<this.sections.length;t+=2){let i=this.sections[t],r=this.sections[t+1];r<0?e.push(i):r==0?e.push([i]):e.push([i].concat(this.inserted[t>>1].toJSON()))}
return e}static of(e,t,i){let r=[],s=[],o=0,l=null;function a(c=!1){if(!c&&!r.length)return;o<t&&Se(r,t-o,-1);let u=new n(r,s);l=l?l.compose(u.map(l)):u,r=[],s=[],o=0}function h(c){if(Array.isArray(c))
for(let u of c)h(u);else if(c instanceof n){if(c.length!=t)throw new RangeError(`Mismatched change set length (got ${c.length}, expected ${t})`);a(),l=l?l.compose(c.map(l)):c}else{let{from:u,to:f=u,insert:d}=c;
if(u>f||u<0||f>t)throw new RangeError(`Invalid change range ${u} to ${f} (in doc of length ${t})`);let m=d?typeof d=="string"?q.of(d.split(i||qs)):d:q.empty,g=m.length;if(u==f&&g==0)return;u<o&&a(),u>
o&&Se(r,u-o,-1),Se(r,f-u,g),Ft(s,r,m),o=f}}return h(e),a(!l),l}static empty(e){return new n(e?[e,-1]:[],[])}static fromJSON(e){if(!Array.isArray(e))throw new RangeError("Invalid JSON representation of\
 ChangeSet");let t=[],i=[];for(let r=0;r<e.length;r++){let s=e[r];if(typeof s=="number")t.push(s,-1);else{if(!Array.isArray(s)||typeof s[0]!="number"||s.some((o,l)=>l&&typeof o!="string"))throw new RangeError(
"Invalid JSON representation of ChangeSet");if(s.length==1)t.push(s[0],0);else{for(;i.length<r;)i.push(q.empty);i[r]=q.of(s.slice(1)),t.push(s[0],i[r].length)}}}return new n(t,i)}static createSet(e,t){
return new n(e,t)}};function Se(n,e,t,i=!1){if(e==0&&t<=0)return;let r=n.length-2;r>=0&&t<=0&&t==n[r+1]?n[r]+=e:r>=0&&e==0&&n[r]==0?n[r+1]+=t:i?(n[r]+=e,n[r+1]+=t):n.push(e,t)}function Ft(n,e,t){if(t.
length==0)return;let i=e.length-2>>1;if(i<n.length)n[n.length-1]=n[n.length-1].append(t);else{for(;n.length<i;)n.push(q.empty);n.push(t)}}function Us(n,e,t){let i=n.inserted;for(let r=0,s=0,o=0;o<n.sections.
length;){let l=n.sections[o++],a=n.sections[o++];if(a<0)r+=l,s+=l;else{let h=r,c=s,u=q.empty;for(;h+=l,c+=a,a&&i&&(u=u.append(i[o-2>>1])),!(t||o==n.sections.length||n.sections[o+1]<0);)l=n.sections[o++],
a=n.sections[o++];e(r,h,s,c,u),r=h,s=c}}}function Gs(n,e,t,i=!1){let r=[],s=i?[]:null,o=new sn(n),l=new sn(e);for(let a=-1;;){if(o.done&&l.len||l.done&&o.len)throw new Error("Mismatched change set len\
gths");if(o.ins==-1&&l.ins==-1){let h=Math.min(o.len,l.len);Se(r,h,-1),o.forward(h),l.forward(h)}else if(l.ins>=0&&(o.ins<0||a==o.i||o.off==0&&(l.len<o.len||l.len==o.len&&!t))){let h=l.len;for(Se(r,l.
ins,-1);h;){let c=Math.min(o.len,h);o.ins>=0&&a<o.i&&o.len<=c&&(Se(r,0,o.ins),s&&Ft(s,r,o.text),a=o.i),o.forward(c),h-=c}l.next()}else if(o.ins>=0){let h=0,c=o.len;for(;c;)if(l.ins==-1){let u=Math.min(
c,l.len);h+=u,c-=u,l.forward(u)}else if(l.ins==0&&l.len<c)c-=l.len,l.next();else break;Se(r,h,a<o.i?o.ins:0),s&&a<o.i&&Ft(s,r,o.text),a=o.i,o.forward(o.len-c)}else{if(o.done&&l.done)return s?Re.createSet(
r,s):Mt.create(r);throw new Error("Mismatched change set lengths")}}}function bh(n,e,t=!1){let i=[],r=t?[]:null,s=new sn(n),o=new sn(e);for(let l=!1;;){if(s.done&&o.done)return r?Re.createSet(i,r):Mt.
create(i);if(s.ins==0)Se(i,s.len,0,l),s.next();else if(o.len==0&&!o.done)Se(i,0,o.ins,l),r&&Ft(r,i,o.text),o.next();else{if(s.done||o.done)throw new Error("Mismatched change set lengths");{let a=Math.
min(s.len2,o.len),h=i.length;if(s.ins==-1){let c=o.ins==-1?-1:o.off?0:o.ins;Se(i,a,c,l),r&&c&&Ft(r,i,o.text)}else o.ins==-1?(Se(i,s.off?0:s.len,a,l),r&&Ft(r,i,s.textBit(a))):(Se(i,s.off?0:s.len,o.off?
0:o.ins,l),r&&!o.off&&Ft(r,i,o.text));l=(s.ins>a||o.ins>=0&&o.len>a)&&(l||i.length>h),s.forward2(a),o.forward(a)}}}}var sn=class{constructor(e){this.set=e,this.i=0,this.next()}next(){let{sections:e}=this.
set;this.i<e.length?(this.len=e[this.i++],this.ins=e[this.i++]):(this.len=0,this.ins=-2),this.off=0}get done(){return this.ins==-2}get len2(){return this.ins<0?this.len:this.ins}get text(){let{inserted:e}=this.
set,t=this.i-2>>1;return t>=e.length?q.empty:e[t]}textBit(e){let{inserted:t}=this.set,i=this.i-2>>1;return i>=t.length&&!e?q.empty:t[i].slice(this.off,e==null?void 0:this.off+e)}forward(e){e==this.len?
this.next():(this.len-=e,this.off+=e)}forward2(e){this.ins==-1?this.forward(e):e==this.ins?this.next():(this.ins-=e,this.off+=e)}},en=class n{constructor(e,t,i,r){this.from=e,this.to=t,this.flags=i,this.
goalColumn=r}get anchor(){return this.flags&32?this.to:this.from}get head(){return this.flags&32?this.from:this.to}get empty(){return this.from==this.to}get assoc(){return this.flags&8?-1:this.flags&16?
1:0}get undirectional(){return(this.flags&64)>0}get bidiLevel(){let e=this.flags&7;return e==7?null:e}map(e,t=-1){let i,r;return this.empty?i=r=e.mapPos(this.from,t):(i=e.mapPos(this.from,1),r=e.mapPos(
this.to,-1)),i==this.from&&r==this.to?this:new n(i,r,this.flags,this.goalColumn)}extend(e,t=e,i=0){if(e<=this.anchor&&t>=this.anchor)return A.range(e,t,void 0,void 0,i);let r=Math.abs(e-this.anchor)>Math.
abs(t-this.anchor)?e:t;return A.range(this.anchor,r,void 0,void 0,i)}eq(e,t=!1){return this.anchor==e.anchor&&this.head==e.head&&this.goalColumn==e.goalColumn&&(!t||!this.empty||this.assoc==e.assoc)}toJSON(){
return{anchor:this.anchor,head:this.head}}static fromJSON(e){if(!e||typeof e.anchor!="number"||typeof e.head!="number")throw new RangeError("Invalid JSON representation for SelectionRange");return A.range(
e.anchor,e.head)}static create(e,t,i,r){return new n(e,t,i,r)}},A=class n{constructor(e,t){this.ranges=e,this.mainIndex=t}map(e,t=-1){return e.empty?this:n.create(this.ranges.map(i=>i.map(e,t)),this.mainIndex)}eq(e,t=!1){
if(this.ranges.length!=e.ranges.length||this.mainIndex!=e.mainIndex)return!1;for(let i=0;i<this.ranges.length;i++)if(!this.ranges[i].eq(e.ranges[i],t))return!1;return!0}get main(){return this.ranges[this.
mainIndex]}asSingle(){return this.ranges.length==1?this:new n([this.main],0)}addRange(e,t=!0){return n.create([e].concat(this.ranges),t?0:this.mainIndex+1)}replaceRange(e,t=this.mainIndex){let i=this.
ranges.slice();return i[t]=e,n.create(i,this.mainIndex)}toJSON(){return{ranges:this.ranges.map(e=>e.toJSON()),main:this.mainIndex}}static fromJSON(e){if(!e||!Array.isArray(e.ranges)||typeof e.main!="n\
umber"||e.main>=e.ranges.length)throw new RangeError("Invalid JSON representation for EditorSelection");return new n(e.ranges.map(t=>en.fromJSON(t)),e.main)}static single(e,t=e){return new n([n.range(
e,t)],0)}static create(e,t=0){if(e.length==0)throw new RangeError("A selection needs at least one range");for(let i=0,r=0;r<e.length;r++){let s=e[r];if(s.empty?s.from<=i:s.from<i)return n.normalized(e.
slice(),t);i=s.to}return new n(e,t)}static cursor(e,t=0,i,r){return en.create(e,e,(t==0?0:t<0?8:16)|(i==null?7:Math.min(6,i)),r)}static range(e,t,i,r,s){let o=r==null?7:Math.min(6,r);return!s&&e!=t&&(s=
t<e?1:-1),s&&(o|=s<0?8:16),t<e?en.create(t,e,o|32,i):en.create(e,t,o,i)}static undirectionalRange(e,t){return en.create(e,t,64,void 0)}static normalized(e,t=0){let i=e[t];e.sort((r,s)=>r.from-s.from),
t=e.indexOf(i);for(let r=1;r<e.length;r++){let s=e[r],o=e[r-1];if(s.empty?s.from<=o.to:s.from<o.to){let l=o.from,a=Math.max(s.to,o.to);r<=t&&t--,e.splice(--r,2,s.anchor>s.head?n.range(a,l):n.range(l,a))}}
return new n(e,t)}};function xh(n,e){for(let t of n.ranges)if(t.to>e)throw new RangeError("Selection points outside of document")}var io=0,P=class n{constructor(e,t,i,r,s){this.combine=e,this.compareInput=
t,this.compare=i,this.isStatic=r,this.id=io++,this.default=e([]),this.extensions=typeof s=="function"?s(this):s}get reader(){return this}static define(e={}){return new n(e.combine||(t=>t),e.compareInput||
((t,i)=>t===i),e.compare||(e.combine?(t,i)=>t===i:ro),!!e.static,e.enables)}of(e){return new Tn([],this,0,e)}compute(e,t){if(this.isStatic)throw new Error("Can't compute a static facet");return new Tn(
e,this,1,t)}computeN(e,t){if(this.isStatic)throw new Error("Can't compute a static facet");return new Tn(e,this,2,t)}from(e,t){return t||(t=i=>i),this.compute([e],i=>t(i.field(e)))}};function ro(n,e){
return n==e||n.length==e.length&&n.every((t,i)=>t===e[i])}var Tn=class{constructor(e,t,i,r){this.dependencies=e,this.facet=t,this.type=i,this.value=r,this.id=io++}dynamicSlot(e){var t;let i=this.value,
r=this.facet.compareInput,s=this.id,o=e[s]>>1,l=this.type==2,a=!1,h=!1,c=[];for(let u of this.dependencies)u=="doc"?a=!0:u=="selection"?h=!0:(((t=e[u.id])!==null&&t!==void 0?t:1)&1)==0&&c.push(e[u.id]);
return{create(u){return u.values[o]=i(u),1},update(u,f){if(a&&f.docChanged||h&&(f.docChanged||f.selection)||Ks(u,c)){let d=i(u);if(l?!ph(d,u.values[o],r):!r(d,u.values[o]))return u.values[o]=d,1}return 0},
reconfigure:(u,f)=>{let d,m=f.config.address[s];if(m!=null){let g=vr(f,m);if(this.dependencies.every(v=>v instanceof P?f.facet(v)===u.facet(v):v instanceof Ne?f.field(v,!1)==u.field(v,!1):!0)||(l?ph(d=
i(u),g,r):r(d=i(u),g)))return u.values[o]=g,0}else d=i(u);return u.values[o]=d,1}}}get extension(){return this}};function ph(n,e,t){if(n.length!=e.length)return!1;for(let i=0;i<n.length;i++)if(!t(n[i],
e[i]))return!1;return!0}function Ks(n,e){let t=!1;for(let i of e)hi(n,i)&1&&(t=!0);return t}function Np(n,e,t){let i=t.map(a=>n[a.id]),r=t.map(a=>a.type),s=i.filter(a=>!(a&1)),o=n[e.id]>>1;function l(a){
let h=[];for(let c=0;c<i.length;c++){let u=vr(a,i[c]);if(r[c]==2)for(let f of u)h.push(f);else h.push(u)}return e.combine(h)}return{create(a){for(let h of i)hi(a,h);return a.values[o]=l(a),1},update(a,h){
if(!Ks(a,s))return 0;let c=l(a);return e.compare(c,a.values[o])?0:(a.values[o]=c,1)},reconfigure(a,h){let c=Ks(a,i),u=h.config.facets[e.id],f=h.facet(e);if(u&&!c&&ro(t,u))return a.values[o]=f,0;let d=l(
a);return e.compare(d,f)?(a.values[o]=f,0):(a.values[o]=d,1)}}}var ar=P.define({static:!0}),Ne=class n{constructor(e,t,i,r,s){this.id=e,this.createF=t,this.updateF=i,this.compareF=r,this.spec=s,this.provides=
void 0}static define(e){let t=new n(io++,e.create,e.update,e.compare||((i,r)=>i===r),e);return e.provide&&(t.provides=e.provide(t)),t}create(e){let t=e.facet(ar).find(i=>i.field==this);return(t?.create||
this.createF)(e)}slot(e){let t=e[this.id]>>1;return{create:i=>(i.values[t]=this.create(i),1),update:(i,r)=>{let s=i.values[t],o=this.updateF(s,r);return this.compareF(s,o)?0:(i.values[t]=o,1)},reconfigure:(i,r)=>{
let s=i.facet(ar),o=r.facet(ar),l;return(l=s.find(a=>a.field==this))&&l!=o.find(a=>a.field==this)?(i.values[t]=l.create(i),1):r.config.address[this.id]!=null?(i.values[t]=r.field(this),0):(i.values[t]=
this.create(i),1)}}}init(e){return[this,ar.of({field:this,create:e})]}get extension(){return this}},tn={lowest:4,low:3,default:2,high:1,highest:0};function ai(n){return e=>new pr(e,n)}var On={highest:ai(
tn.highest),high:ai(tn.high),default:ai(tn.default),low:ai(tn.low),lowest:ai(tn.lowest)},pr=class{constructor(e,t){this.inner=e,this.prec=t}get extension(){return this}},mr=class n{of(e){return new ci(
this,e)}reconfigure(e){return n.reconfigure.of({compartment:this,extension:e})}get(e){return e.config.compartments.get(this)}},ci=class{constructor(e,t){this.compartment=e,this.inner=t}get extension(){
return this}},gr=class n{constructor(e,t,i,r,s,o){for(this.base=e,this.compartments=t,this.dynamicSlots=i,this.address=r,this.staticValues=s,this.facets=o,this.statusTemplate=[];this.statusTemplate.length<
i.length;)this.statusTemplate.push(0)}staticFacet(e){let t=this.address[e.id];return t==null?e.default:this.staticValues[t>>1]}static resolve(e,t,i){let r=[],s=Object.create(null),o=new Map;for(let f of Lp(
e,t,o))f instanceof Ne?r.push(f):(s[f.facet.id]||(s[f.facet.id]=[])).push(f);let l=Object.create(null),a=[],h=[];for(let f of r)l[f.id]=h.length<<1,h.push(d=>f.slot(d));let c=i?.config.facets;for(let f in s){
let d=s[f],m=d[0].facet,g=c&&c[f]||[];if(d.every(v=>v.type==0))if(l[m.id]=a.length<<1|1,ro(g,d))a.push(i.facet(m));else{let v=m.combine(d.map(y=>y.value));a.push(i&&m.compare(v,i.facet(m))?i.facet(m):
v)}else{for(let v of d)v.type==0?(l[v.id]=a.length<<1|1,a.push(v.value)):(l[v.id]=h.length<<1,h.push(y=>v.dynamicSlot(y)));l[m.id]=h.length<<1,h.push(v=>Np(v,m,d))}}let u=h.map(f=>f(l));return new n(e,
o,u,l,a,s)}};function Lp(n,e,t){let i=[[],[],[],[],[]],r=new Map;function s(o,l){let a=r.get(o);if(a!=null){if(a<=l)return;let h=i[a].indexOf(o);h>-1&&i[a].splice(h,1),o instanceof ci&&t.delete(o.compartment)}
if(r.set(o,l),Array.isArray(o))for(let h of o)s(h,l);else if(o instanceof ci){if(t.has(o.compartment))throw new RangeError("Duplicate use of compartment in extensions");let h=e.get(o.compartment)||o.inner;
t.set(o.compartment,h),s(h,l)}else if(o instanceof pr)s(o.inner,o.prec);else if(o instanceof Ne)i[l].push(o),o.provides&&s(o.provides,l);else if(o instanceof Tn)i[l].push(o),o.facet.extensions&&s(o.facet.
extensions,tn.default);else{let h=o.extension;if(!h)throw new Error(`Unrecognized extension value in extension set (${o}).`);if(h==o)throw new Error(`Unrecognized extension value in extension set (${o}\
). This sometimes happens because multiple instances of @codemirror/state are loaded, breaking instanceof checks.`);s(h,l)}}return s(n,tn.default),i.reduce((o,l)=>o.concat(l))}function hi(n,e){if(e&1)
return 2;let t=e>>1,i=n.status[t];if(i==4)throw new Error("Cyclic dependency between fields and/or facets");if(i&2)return i;n.status[t]=4;let r=n.computeSlot(n,n.config.dynamicSlots[t]);return n.status[t]=
2|r}function vr(n,e){return e&1?n.config.staticValues[e>>1]:n.values[e>>1]}var kh=P.define(),Ys=P.define({combine:n=>n.some(e=>e),static:!0}),Sh=P.define({combine:n=>n.length?n[0]:void 0,static:!0}),Ch=P.
define(),Eh=P.define(),Ah=P.define(),Th=P.define({combine:n=>n.length?n[0]:!1}),Ke=class{constructor(e,t){this.type=e,this.value=t}static define(){return new Xs}},Xs=class{of(e){return new Ke(this,e)}},
Js=class{constructor(e){this.map=e}of(e){return new X(this,e)}},X=class n{constructor(e,t){this.type=e,this.value=t}map(e){let t=this.type.map(this.value,e);return t===void 0?void 0:t==this.value?this:
new n(this.type,t)}is(e){return this.type==e}static define(e={}){return new Js(e.map||(t=>t))}static mapEffects(e,t){if(!e.length)return e;let i=[];for(let r of e){let s=r.map(t);s&&i.push(s)}return i}};
X.reconfigure=X.define();X.appendConfig=X.define();var ve=class n{constructor(e,t,i,r,s,o){this.startState=e,this.changes=t,this.selection=i,this.effects=r,this.annotations=s,this.scrollIntoView=o,this.
_doc=null,this._state=null,i&&xh(i,t.newLength),s.some(l=>l.type==n.time)||(this.annotations=s.concat(n.time.of(Date.now())))}static create(e,t,i,r,s,o){return new n(e,t,i,r,s,o)}get newDoc(){return this.
_doc||(this._doc=this.changes.apply(this.startState.doc))}get newSelection(){return this.selection||this.startState.selection.map(this.changes)}get state(){return this._state||this.startState.applyTransaction(
this),this._state}annotation(e){for(let t of this.annotations)if(t.type==e)return t.value}get docChanged(){return!this.changes.empty}get reconfigured(){return this.startState.config!=this.state.config}isUserEvent(e){
let t=this.annotation(n.userEvent);return!!(t&&(t==e||t.length>e.length&&t.slice(0,e.length)==e&&t[e.length]=="."))}};ve.time=Ke.define();ve.userEvent=Ke.define();ve.addToHistory=Ke.define();ve.remote=
Ke.define();function Bp(n,e){let t=[];for(let i=0,r=0;;){let s,o;if(i<n.length&&(r==e.length||e[r]>=n[i]))s=n[i++],o=n[i++];else if(r<e.length)s=e[r++],o=e[r++];else return t;!t.length||t[t.length-1]<
s?t.push(s,o):t[t.length-1]<o&&(t[t.length-1]=o)}}function _h(n,e,t){var i;let r,s,o;return t?(r=e.changes,s=Re.empty(e.changes.length),o=n.changes.compose(e.changes)):(r=e.changes.map(n.changes),s=n.
changes.mapDesc(e.changes,!0),o=n.changes.compose(r)),{changes:o,selection:e.selection?e.selection.map(s):(i=n.selection)===null||i===void 0?void 0:i.map(r),effects:X.mapEffects(n.effects,r).concat(X.
mapEffects(e.effects,s)),annotations:n.annotations.length?n.annotations.concat(e.annotations):e.annotations,scrollIntoView:n.scrollIntoView||e.scrollIntoView}}function Qs(n,e,t){let i=e.selection,r=_n(
e.annotations);return e.userEvent&&(r=r.concat(ve.userEvent.of(e.userEvent))),{changes:e.changes instanceof Re?e.changes:Re.of(e.changes||[],t,n.facet(Sh)),selection:i&&(i instanceof A?i:A.single(i.anchor,
i.head)),effects:_n(e.effects),annotations:r,scrollIntoView:!!e.scrollIntoView}}function Mh(n,e,t){let i=Qs(n,e.length?e[0]:{},n.doc.length);e.length&&e[0].filter===!1&&(t=!1);for(let s=1;s<e.length;s++){
e[s].filter===!1&&(t=!1);let o=!!e[s].sequential;i=_h(i,Qs(n,e[s],o?i.changes.newLength:n.doc.length),o)}let r=ve.create(n,i.changes,i.selection,i.effects,i.annotations,i.scrollIntoView);return Fp(t?Ip(
r):r)}function Ip(n){let e=n.startState,t=!0;for(let r of e.facet(Ch)){let s=r(n);if(s===!1){t=!1;break}Array.isArray(s)&&(t=t===!0?s:Bp(t,s))}if(t!==!0){let r,s;if(t===!1)s=n.changes.invertedDesc,r=Re.
empty(e.doc.length);else{let o=n.changes.filter(t);r=o.changes,s=o.filtered.mapDesc(o.changes).invertedDesc}n=ve.create(e,r,n.selection&&n.selection.map(s),X.mapEffects(n.effects,s),n.annotations,n.scrollIntoView)}
let i=e.facet(Eh);for(let r=i.length-1;r>=0;r--){let s=i[r](n);s instanceof ve?n=s:Array.isArray(s)&&s.length==1&&s[0]instanceof ve?n=s[0]:n=Mh(e,_n(s),!1)}return n}function Fp(n){let e=n.startState,t=e.
facet(Ah),i=n;for(let r=t.length-1;r>=0;r--){let s=t[r](n);s&&Object.keys(s).length&&(i=_h(i,Qs(e,s,n.changes.newLength),!0))}return i==n?n:ve.create(e,n.changes,n.selection,i.effects,i.annotations,i.
scrollIntoView)}var Vp=[];function _n(n){return n==null?Vp:Array.isArray(n)?n:[n]}var nt=(function(n){return n[n.Word=0]="Word",n[n.Space=1]="Space",n[n.Other=2]="Other",n})(nt||(nt={})),Hp=/[\u00df\u0587\u0590-\u05f4\u0600-\u06ff\u3040-\u309f\u30a0-\u30ff\u3400-\u4db5\u4e00-\u9fcc\uac00-\ud7af]/,
Zs;try{Zs=new RegExp("[\\p{Alphabetic}\\p{Number}_]","u")}catch{}function Wp(n){if(Zs)return Zs.test(n);for(let e=0;e<n.length;e++){let t=n[e];if(/\w/.test(t)||t>"\x80"&&(t.toUpperCase()!=t.toLowerCase()||
Hp.test(t)))return!0}return!1}function jp(n){return e=>{if(!/\S/.test(e))return nt.Space;if(Wp(e))return nt.Word;for(let t=0;t<n.length;t++)if(e.indexOf(n[t])>-1)return nt.Word;return nt.Other}}var oe=class n{constructor(e,t,i,r,s,o){
this.config=e,this.doc=t,this.selection=i,this.values=r,this.status=e.statusTemplate.slice(),this.computeSlot=s,o&&(o._state=this);for(let l=0;l<this.config.dynamicSlots.length;l++)hi(this,l<<1);this.
computeSlot=null}field(e,t=!0){let i=this.config.address[e.id];if(i==null){if(t)throw new RangeError("Field is not present in this state");return}return hi(this,i),vr(this,i)}update(...e){return Mh(this,
e,!0)}applyTransaction(e){let t=this.config,{base:i,compartments:r}=t;for(let l of e.effects)l.is(mr.reconfigure)?(t&&(r=new Map,t.compartments.forEach((a,h)=>r.set(h,a)),t=null),r.set(l.value.compartment,
l.value.extension)):l.is(X.reconfigure)?(t=null,i=l.value):l.is(X.appendConfig)&&(t=null,i=_n(i).concat(l.value));let s;t?s=e.startState.values.slice():(t=gr.resolve(i,r,this),s=new n(t,this.doc,this.
selection,t.dynamicSlots.map(()=>null),(a,h)=>h.reconfigure(a,this),null).values);let o=e.startState.facet(Ys)?e.newSelection:e.newSelection.asSingle();new n(t,e.newDoc,o,s,(l,a)=>a.update(l,e),e)}replaceSelection(e){
return typeof e=="string"&&(e=this.toText(e)),this.changeByRange(t=>({changes:{from:t.from,to:t.to,insert:e},range:A.cursor(t.from+e.length,-1)}))}changeByRange(e){let t=this.selection,i=e(t.ranges[0]),
r=this.changes(i.changes),s=[i.range],o=_n(i.effects);for(let l=1;l<t.ranges.length;l++){let a=e(t.ranges[l]),h=this.changes(a.changes),c=h.map(r);for(let f=0;f<l;f++)s[f]=s[f].map(c);let u=r.mapDesc(
h,!0);s.push(a.range.map(u)),r=r.compose(c),o=X.mapEffects(o,c).concat(X.mapEffects(_n(a.effects),u))}return{changes:r,selection:A.create(s,t.mainIndex),effects:o}}changes(e=[]){return e instanceof Re?
e:Re.of(e,this.doc.length,this.facet(n.lineSeparator))}toText(e){return q.of(e.split(this.facet(n.lineSeparator)||qs))}sliceDoc(e=0,t=this.doc.length){return this.doc.sliceString(e,t,this.lineBreak)}facet(e){
let t=this.config.address[e.id];return t==null?e.default:(hi(this,t),vr(this,t))}toJSON(e){let t={doc:this.sliceDoc(),selection:this.selection.toJSON()};if(e)for(let i in e){let r=e[i];r instanceof Ne&&
this.config.address[r.id]!=null&&(t[i]=r.spec.toJSON(this.field(e[i]),this))}return t}static fromJSON(e,t={},i){if(!e||typeof e.doc!="string")throw new RangeError("Invalid JSON representation for Edit\
orState");let r=[];if(i){for(let s in i)if(Object.prototype.hasOwnProperty.call(e,s)){let o=i[s],l=e[s];r.push(o.init(a=>o.spec.fromJSON(l,a)))}}return n.create({doc:e.doc,selection:A.fromJSON(e.selection),
extensions:t.extensions?r.concat([t.extensions]):r})}static create(e={}){let t=gr.resolve(e.extensions||[],new Map),i=e.doc instanceof q?e.doc:q.of((e.doc||"").split(t.staticFacet(n.lineSeparator)||qs)),
r=e.selection?e.selection instanceof A?e.selection:A.single(e.selection.anchor,e.selection.head):A.single(0);return xh(r,i.length),t.staticFacet(Ys)||(r=r.asSingle()),new n(t,i,r,t.dynamicSlots.map(()=>null),
(s,o)=>o.create(s),null)}get tabSize(){return this.facet(n.tabSize)}get lineBreak(){return this.facet(n.lineSeparator)||`
`}get readOnly(){return this.facet(Th)}phrase(e,...t){for(let i of this.facet(n.phrases))if(Object.prototype.hasOwnProperty.call(i,e)){e=i[e];break}return t.length&&(e=e.replace(/\$(\$|\d*)/g,(i,r)=>{
if(r=="$")return"$";let s=+(r||1);return!s||s>t.length?i:t[s-1]})),e}languageDataAt(e,t,i=-1){let r=[];for(let s of this.facet(kh))for(let o of s(this,t,i))Object.prototype.hasOwnProperty.call(o,e)&&r.
push(o[e]);return r}charCategorizer(e){let t=this.languageDataAt("wordChars",e);return jp(t.length?t[0]:"")}wordAt(e){let{text:t,from:i,length:r}=this.doc.lineAt(e),s=this.charCategorizer(e),o=e-i,l=e-
i;for(;o>0;){let a=ye(t,o,!1);if(s(t.slice(a,o))!=nt.Word)break;o=a}for(;l<r;){let a=ye(t,l);if(s(t.slice(l,a))!=nt.Word)break;l=a}return o==l?null:A.range(o+i,l+i)}};oe.allowMultipleSelections=Ys;oe.
tabSize=P.define({combine:n=>n.length?n[0]:4});oe.lineSeparator=Sh;oe.readOnly=Th;oe.phrases=P.define({compare(n,e){let t=Object.keys(n),i=Object.keys(e);return t.length==i.length&&t.every(r=>n[r]==e[r])}});
oe.languageData=kh;oe.changeFilter=Ch;oe.transactionFilter=Eh;oe.transactionExtender=Ah;mr.reconfigure=X.define();function Vt(n,e,t={}){let i={};for(let r of n)for(let s of Object.keys(r)){let o=r[s],
l=i[s];if(l===void 0)i[s]=o;else if(!(l===o||o===void 0))if(Object.hasOwnProperty.call(t,s))i[s]=t[s](l,o);else throw new Error("Config merge conflict for field "+s)}for(let r in e)i[r]===void 0&&(i[r]=
e[r]);return i}var yt=class{eq(e){return this==e}range(e,t=e){return ui.create(e,t,this)}};yt.prototype.startSide=yt.prototype.endSide=0;yt.prototype.point=!1;yt.prototype.mapMode=Oe.TrackDel;function so(n,e){
return n==e||n.constructor==e.constructor&&n.eq(e)}var ui=class n{constructor(e,t,i){this.from=e,this.to=t,this.value=i}static create(e,t,i){return new n(e,t,i)}};function eo(n,e){return n.from-e.from||
n.value.startSide-e.value.startSide}var to=class n{constructor(e,t,i,r){this.from=e,this.to=t,this.value=i,this.maxPoint=r}get length(){return En(this.to)}findIndex(e,t,i,r=0){let s=i?this.to:this.from;
for(let o=r,l=s.length;;){if(o==l)return o;let a=o+l>>1,h=s[a]-e||(i?this.value[a].endSide:this.value[a].startSide)-t;if(a==o)return h>=0?o:l;h>=0?l=a:o=a+1}}between(e,t,i,r){for(let s=this.findIndex(
t,-1e9,!0),o=this.findIndex(i,1e9,!1,s);s<o;s++)if(r(this.from[s]+e,this.to[s]+e,this.value[s])===!1)return!1}map(e,t,i,r,s){let o=[],l=[],a=[],h=-1,c=-1;e:for(let u=0;u<this.value.length;u++){let f=this.
value[u],d=this.from[u]+e,m=this.to[u]+e,g,v;if(d==m){let y=t.mapPos(d,f.startSide,f.mapMode);if(y==null||(g=v=y,f.startSide!=f.endSide&&(v=t.mapPos(d,f.endSide),v<g)))continue}else if(g=t.mapPos(d,f.
startSide),v=t.mapPos(m,f.endSide),g>v||g==v&&f.startSide>0&&f.endSide<=0)continue;if(!((v-g||f.endSide-f.startSide)<0))if(h<0&&(h=g),f.point&&(c=Math.max(c,v-g)),(g-i||f.startSide-r)>=0)o.push(f),l.push(
g-h),a.push(v-h),i=v,r=f.endSide;else{if(g==v)for(let y=o.length;y>0;y--){if((g-(a[y-1]+h)||f.startSide-o[y-1].endSide)>=0){o.splice(y,0,f),l.splice(y,0,g-h),a.splice(y,0,v-h);continue e}if((g-(l[y-1]+
h)||f.endSide-o[y-1].startSide)>0)break}s(g,v,f)}}return{mapped:o.length?new n(l,a,o,c):null,pos:h}}},Q=class n{constructor(e,t,i,r){this.chunkPos=e,this.chunk=t,this.nextLayer=i,this.maxPoint=r}static create(e,t,i,r){
return new n(e,t,i,r)}get length(){let e=this.chunk.length-1;return e<0?0:Math.max(this.chunkEnd(e),this.nextLayer.length)}get size(){if(this.isEmpty)return 0;let e=this.nextLayer.size;for(let t of this.
chunk)e+=t.value.length;return e}chunkEnd(e){return this.chunkPos[e]+this.chunk[e].length}update(e){let{add:t=[],sort:i=!1,filterFrom:r=0,filterTo:s=this.length}=e,o=e.filter;if(t.length==0&&!o)return this;
if(i&&(t=t.slice().sort(eo)),this.isEmpty)return t.length?n.of(t):this;let l=new yr(this,null,-1).goto(0),a=0,h=[],c=new vt;for(;l.value||a<t.length;)if(a<t.length&&(l.from-t[a].from||l.startSide-t[a].
value.startSide)>=0){let u=t[a++];c.addInner(u.from,u.to,u.value,!1)||h.push(u)}else l.rangeIndex==1&&l.chunkIndex<this.chunk.length&&(a==t.length||this.chunkEnd(l.chunkIndex)<t[a].from)&&(!o||r>this.
chunkEnd(l.chunkIndex)||s<this.chunkPos[l.chunkIndex])&&c.addChunk(this.chunkPos[l.chunkIndex],this.chunk[l.chunkIndex])?l.nextChunk():((!o||r>l.to||s<l.from||o(l.from,l.to,l.value))&&(c.addInner(l.from,
l.to,l.value,!1)||h.push(ui.create(l.from,l.to,l.value))),l.next());return c.finishInner(this.nextLayer.isEmpty&&!h.length?n.empty:this.nextLayer.update({add:h,filter:o,filterFrom:r,filterTo:s}))}map(e){
if(e.empty||this.isEmpty)return this;let t=[],i=[],r=-1,s,o=(a,h,c)=>{s||(s=new vt),s.addRange(a,h,c,!1)};for(let a=0;a<this.chunk.length;a++){let h=this.chunkPos[a],c=this.chunk[a],u=e.touchesRange(h,
h+c.length);if(u===!1)r=Math.max(r,c.maxPoint),t.push(c),i.push(e.mapPos(h));else if(u===!0){let[f,d]=t.length?[En(i)+En(t).length,En(En(t).value).endSide]:[-1,-1],{mapped:m,pos:g}=c.map(h,e,f,d,o);m&&
(r=Math.max(r,m.maxPoint),t.push(m),i.push(g))}}let l=this.nextLayer.map(e);return s&&(l=s.finishInner(l)),t.length==0?l:new n(i,t,l||n.empty,r)}between(e,t,i){if(!this.isEmpty){for(let r=0;r<this.chunk.
length;r++){let s=this.chunkPos[r],o=this.chunk[r];if(t>=s&&e<=s+o.length&&o.between(s,e-s,t-s,i)===!1)return}this.nextLayer.between(e,t,i)}}iter(e=0){return fi.from([this]).goto(e)}get isEmpty(){return this.
nextLayer==this}static iter(e,t=0){return fi.from(e).goto(t)}static compare(e,t,i,r,s=-1){let o=e.filter(u=>u.maxPoint>0||!u.isEmpty&&u.maxPoint>=s),l=t.filter(u=>u.maxPoint>0||!u.isEmpty&&u.maxPoint>=
s),a=mh(o,l,i),h=new nn(o,a,s),c=new nn(l,a,s);i.iterGaps((u,f,d)=>gh(h,u,c,f,d,r)),i.empty&&i.length==0&&gh(h,0,c,0,0,r)}static eq(e,t,i=0,r){r==null&&(r=999999999);let s=e.filter(c=>!c.isEmpty&&t.indexOf(
c)<0),o=t.filter(c=>!c.isEmpty&&e.indexOf(c)<0);if(s.length!=o.length)return!1;if(!s.length)return!0;let l=mh(s,o),a=new nn(s,l,0).goto(i),h=new nn(o,l,0).goto(i);for(;;){if(a.to!=h.to||!no(a.active,h.
active)||a.point&&(!h.point||!so(a.point,h.point)))return!1;if(a.to>r)return!0;a.next(),h.next()}}static spans(e,t,i,r,s=-1){let o=new nn(e,null,s).goto(t),l=t,a=o.openStart;for(;;){let h=Math.min(o.to,
i);if(o.point){let c=o.activeForPoint(o.to),u=o.pointFrom<t?c.length+1:o.point.startSide<0?c.length:Math.min(c.length,a);r.point(l,h,o.point,c,u,o.pointRank),a=Math.min(o.openEnd(h),c.length)}else h>l&&
(r.span(l,h,o.active,a),a=o.openEnd(h));if(o.to>i)return a+(o.point&&o.to>i?1:0);l=o.to,o.next()}}static of(e,t=!1){let i=new vt;for(let r of e instanceof ui?[e]:t?$p(e):e)i.add(r.from,r.to,r.value);return i.
finish()}static join(e){if(!e.length)return n.empty;let t=En(e);for(let i=e.length-2;i>=0;i--)for(let r=e[i];r!=n.empty;r=r.nextLayer)t=new n(r.chunkPos,r.chunk,t,Math.max(r.maxPoint,t.maxPoint));return t}};
Q.empty=new Q([],[],null,-1);function En(n){return n[n.length-1]}function $p(n){if(n.length>1)for(let e=n[0],t=1;t<n.length;t++){let i=n[t];if(eo(e,i)>0)return n.slice().sort(eo);e=i}return n}Q.empty.
nextLayer=Q.empty;var vt=class n{finishChunk(e){this.chunks.push(new to(this.from,this.to,this.value,this.maxPoint)),this.chunkPos.push(this.chunkStart),this.chunkStart=-1,this.setMaxPoint=Math.max(this.
setMaxPoint,this.maxPoint),this.maxPoint=-1,e&&(this.from=[],this.to=[],this.value=[])}constructor(){this.chunks=[],this.chunkPos=[],this.chunkStart=-1,this.last=null,this.lastFrom=-1e9,this.lastTo=-1e9,
this.from=[],this.to=[],this.value=[],this.maxPoint=-1,this.setMaxPoint=-1,this.nextLayer=null}add(e,t,i){this.addRange(e,t,i,!0)}addRange(e,t,i,r){this.addInner(e,t,i,r)||(this.nextLayer||(this.nextLayer=
new n)).addRange(e,t,i,r)}addInner(e,t,i,r){let s=e-this.lastTo||i.startSide-this.last.endSide;if(r&&s<=0&&(e-this.lastFrom||i.startSide-this.last.startSide)<0)throw new Error("Ranges must be added so\
rted by `from` position and `startSide`");return s<0?!1:(this.from.length==250&&this.finishChunk(!0),this.chunkStart<0&&(this.chunkStart=e),this.from.push(e-this.chunkStart),this.to.push(t-this.chunkStart),
this.last=i,this.lastFrom=e,this.lastTo=t,this.value.push(i),i.point&&(this.maxPoint=Math.max(this.maxPoint,t-e)),!0)}addChunk(e,t){if((e-this.lastTo||t.value[0].startSide-this.last.endSide)<0)return!1;
this.from.length&&this.finishChunk(!0),this.setMaxPoint=Math.max(this.setMaxPoint,t.maxPoint),this.chunks.push(t),this.chunkPos.push(e);let i=t.value.length-1;return this.last=t.value[i],this.lastFrom=
t.from[i]+e,this.lastTo=t.to[i]+e,!0}finish(){return this.finishInner(Q.empty)}finishInner(e){if(this.from.length&&this.finishChunk(!1),this.chunks.length==0)return e;let t=Q.create(this.chunkPos,this.
chunks,this.nextLayer?this.nextLayer.finishInner(e):e,this.setMaxPoint);return this.from=null,t}};function mh(n,e,t){let i=new Map;for(let s of n)for(let o=0;o<s.chunk.length;o++)s.chunk[o].maxPoint<=
0&&i.set(s.chunk[o],s.chunkPos[o]);let r=new Set;for(let s of e)for(let o=0;o<s.chunk.length;o++){let l=i.get(s.chunk[o]);l!=null&&(t?t.mapPos(l):l)==s.chunkPos[o]&&!t?.touchesRange(l,l+s.chunk[o].length)&&
r.add(s.chunk[o])}return r}var yr=class{constructor(e,t,i,r=0){this.layer=e,this.skip=t,this.minPoint=i,this.rank=r}get startSide(){return this.value?this.value.startSide:0}get endSide(){return this.value?
this.value.endSide:0}goto(e,t=-1e9){return this.chunkIndex=this.rangeIndex=0,this.gotoInner(e,t,!1),this}gotoInner(e,t,i){for(;this.chunkIndex<this.layer.chunk.length;){let r=this.layer.chunk[this.chunkIndex];
if(!(this.skip&&this.skip.has(r)||this.layer.chunkEnd(this.chunkIndex)<e||r.maxPoint<this.minPoint))break;this.chunkIndex++,i=!1}if(this.chunkIndex<this.layer.chunk.length){let r=this.layer.chunk[this.
chunkIndex].findIndex(e-this.layer.chunkPos[this.chunkIndex],t,!0);(!i||this.rangeIndex<r)&&this.setRangeIndex(r)}this.next()}forward(e,t){(this.to-e||this.endSide-t)<0&&this.gotoInner(e,t,!0)}next(){
for(;;)if(this.chunkIndex==this.layer.chunk.length){this.from=this.to=1e9,this.value=null;break}else{let e=this.layer.chunkPos[this.chunkIndex],t=this.layer.chunk[this.chunkIndex],i=e+t.from[this.rangeIndex];
if(this.from=i,this.to=e+t.to[this.rangeIndex],this.value=t.value[this.rangeIndex],this.setRangeIndex(this.rangeIndex+1),this.minPoint<0||this.value.point&&this.to-this.from>=this.minPoint)break}}setRangeIndex(e){
if(e==this.layer.chunk[this.chunkIndex].value.length){if(this.chunkIndex++,this.skip)for(;this.chunkIndex<this.layer.chunk.length&&this.skip.has(this.layer.chunk[this.chunkIndex]);)this.chunkIndex++;this.
rangeIndex=0}else this.rangeIndex=e}nextChunk(){this.chunkIndex++,this.rangeIndex=0,this.next()}compare(e){return this.from-e.from||this.startSide-e.startSide||this.rank-e.rank||this.to-e.to||this.endSide-
e.endSide}},fi=class n{constructor(e){this.heap=e}static from(e,t=null,i=-1){let r=[];for(let s=0;s<e.length;s++)for(let o=e[s];!o.isEmpty;o=o.nextLayer)o.maxPoint>=i&&r.push(new yr(o,t,i,s));return r.
length==1?r[0]:new n(r)}get startSide(){return this.value?this.value.startSide:0}goto(e,t=-1e9){for(let i of this.heap)i.goto(e,t);for(let i=this.heap.length>>1;i>=0;i--)$s(this.heap,i);return this.next(),
this}forward(e,t){for(let i of this.heap)i.forward(e,t);for(let i=this.heap.length>>1;i>=0;i--)$s(this.heap,i);(this.to-e||this.value.endSide-t)<0&&this.next()}next(){if(this.heap.length==0)this.from=
this.to=1e9,this.value=null,this.rank=-1;else{let e=this.heap[0];this.from=e.from,this.to=e.to,this.value=e.value,this.rank=e.rank,e.value&&e.next(),$s(this.heap,0)}}};function $s(n,e){for(let t=n[e];;){
let i=(e<<1)+1;if(i>=n.length)break;let r=n[i];if(i+1<n.length&&r.compare(n[i+1])>=0&&(r=n[i+1],i++),t.compare(r)<0)break;n[i]=t,n[e]=r,e=i}}var nn=class{constructor(e,t,i){this.minPoint=i,this.active=
[],this.activeTo=[],this.activeRank=[],this.minActive=-1,this.point=null,this.pointFrom=0,this.pointRank=0,this.to=-1e9,this.endSide=0,this.openStart=-1,this.cursor=fi.from(e,t,i)}goto(e,t=-1e9){return this.
cursor.goto(e,t),this.active.length=this.activeTo.length=this.activeRank.length=0,this.minActive=-1,this.to=e,this.endSide=t,this.openStart=-1,this.next(),this}forward(e,t){for(;this.minActive>-1&&(this.
activeTo[this.minActive]-e||this.active[this.minActive].endSide-t)<0;)this.removeActive(this.minActive);this.cursor.forward(e,t)}removeActive(e){hr(this.active,e),hr(this.activeTo,e),hr(this.activeRank,
e),this.minActive=vh(this.active,this.activeTo)}addActive(e){let t=0,{value:i,to:r,rank:s}=this.cursor;for(;t<this.activeRank.length&&(s-this.activeRank[t]||r-this.activeTo[t])>0;)t++;cr(this.active,t,
i),cr(this.activeTo,t,r),cr(this.activeRank,t,s),e&&cr(e,t,this.cursor.from),this.minActive=vh(this.active,this.activeTo)}next(){let e=this.to,t=this.point;this.point=null;let i=this.openStart<0?[]:null;
for(;;){let r=this.minActive;if(r>-1&&(this.activeTo[r]-this.cursor.from||this.active[r].endSide-this.cursor.startSide)<0){if(this.activeTo[r]>e){this.to=this.activeTo[r],this.endSide=this.active[r].endSide;
break}this.removeActive(r),i&&hr(i,r)}else if(this.cursor.value)if(this.cursor.from>e){this.to=this.cursor.from,this.endSide=this.cursor.startSide;break}else{let s=this.cursor.value;if(!s.point)this.addActive(
i),this.cursor.next();else if(t&&this.cursor.to==this.to&&this.cursor.from<this.cursor.to)this.cursor.next();else{this.point=s,this.pointFrom=this.cursor.from,this.pointRank=this.cursor.rank,this.to=this.
cursor.to,this.endSide=s.endSide,this.cursor.next(),this.forward(this.to,this.endSide);break}}else{this.to=this.endSide=1e9;break}}if(i){this.openStart=0;for(let r=i.length-1;r>=0&&i[r]<e;r--)this.openStart++}}activeForPoint(e){
if(!this.active.length)return this.active;let t=[];for(let i=this.active.length-1;i>=0&&!(this.activeRank[i]<this.pointRank);i--)(this.activeTo[i]>e||this.activeTo[i]==e&&this.active[i].endSide>=this.
point.endSide)&&t.push(this.active[i]);return t.reverse()}openEnd(e){let t=0;for(let i=this.activeTo.length-1;i>=0&&this.activeTo[i]>e;i--)t++;return t}};function gh(n,e,t,i,r,s){n.goto(e),t.goto(i);let o=i+
r,l=i,a=i-e,h=!!s.boundChange;for(let c=!1;;){let u=n.to+a-t.to,f=u||n.endSide-t.endSide,d=f<0?n.to+a:t.to,m=Math.min(d,o);if(n.point||t.point?(n.point&&t.point&&so(n.point,t.point)&&no(n.activeForPoint(
n.to),t.activeForPoint(t.to))||s.comparePoint(l,m,n.point,t.point),c=!1):(c&&(s.boundChange(l),c=!1),m>l&&!no(n.active,t.active)&&s.compareRange(l,m,n.active,t.active),h&&m<o&&(u||n.openEnd(d)!=t.openEnd(
d))&&(c=!0)),d>o)break;l=d,f<=0&&n.next(),f>=0&&t.next()}}function no(n,e){if(n.length!=e.length)return!1;for(let t=0;t<n.length;t++)if(n[t]!=e[t]&&!so(n[t],e[t]))return!1;return!0}function hr(n,e){for(let t=e,
i=n.length-1;t<i;t++)n[t]=n[t+1];n.pop()}function cr(n,e,t){for(let i=n.length-1;i>=e;i--)n[i+1]=n[i];n[e]=t}function vh(n,e){let t=-1,i=1e9;for(let r=0;r<e.length;r++)(e[r]-i||n[r].endSide-n[t].endSide)<
0&&(t=r,i=e[r]);return t}function on(n,e,t=n.length){let i=0;for(let r=0;r<t&&r<n.length;)n.charCodeAt(r)==9?(i+=e-i%e,r++):(i++,r=ye(n,r));return i}function Oh(n,e,t,i){for(let r=0,s=0;;){if(s>=e)return r;
if(r==n.length)break;s+=n.charCodeAt(r)==9?t-s%t:1,r=ye(n,r)}return i===!0?-1:n.length}var Rh=typeof Symbol>"u"?"__\u037C":Symbol.for("\u037C"),oo=typeof Symbol>"u"?"__styleSet"+Math.floor(Math.random()*1e8):Symbol("styleSet"),Dh=typeof globalThis<"u"?globalThis:typeof window<"u"?window:
{},Ye=class{constructor(e,t){this.rules=[];let{finish:i}=t||{};function r(s,o,l,a){let h=[],c=/^@(\w+)\b/.exec(s[0]),u=c&&c[1]=="keyframes";if(c&&o==null)return l.push(s[0]+";");for(let f in o){let d=o[f];
if(/&/.test(f))r(f.split(/,\s*/).map(m=>s.map(g=>m.replace(/&/,g))).reduce((m,g)=>m.concat(g)),d,l);else if(d&&typeof d=="object"){if(!c)throw new RangeError("The value of a property ("+f+") should be\
 a primitive value.");r(Ph(f),d,h,u)}else d!=null&&(/^--/.test(f)||(f=f.replace(/_.*/,"").replace(/[A-Z]/g,m=>"-"+m.toLowerCase())),h.push(f+": "+d+";"))}(h.length||u)&&l.push((i&&!c&&!a?s.map(i):s).join(
", ")+" {"+h.join(" ")+"}")}for(let s in e)r(Ph(s),e[s],this.rules)}getRules(){return this.rules.join(`
`)}static newName(){let e=Dh[Rh]||1;return Dh[Rh]=e+1,"\u037C"+e.toString(36)}static mount(e,t,i){let r=e[oo],s=i&&i.nonce;r?s&&r.setNonce(s):r=new lo(e,s),r.mount(Array.isArray(t)?t:[t],e)}};function Ph(n){
if(/^@/.test(n))return[n];let e=[],t=0,i=null,r=0,s=0;for(let o=0;o<n.length;o++){let l=n[o];l=="\\"?o++:l=='"'||l=="'"?l==i?i=!1:i||(i=l):(l=="["||l=="(")&&!i?t++:(l=="]"||l==")")&&!i?t--:l==","&&!t&&
!i&&(e.push(n.slice(s,r)),s=o+1),/\S/.test(l)?r=o+1:o==s&&s++}return e.push(n.slice(s,r)),e}var Nh=new Map,lo=class{constructor(e,t){let i=e.ownerDocument||e,r=i.defaultView;if(!e.head&&e.adoptedStyleSheets&&
r.CSSStyleSheet){let s=Nh.get(i);if(s)return e[oo]=s;this.sheet=new r.CSSStyleSheet,Nh.set(i,this)}else this.styleTag=i.createElement("style"),t&&this.styleTag.setAttribute("nonce",t);this.modules=[],
e[oo]=this}mount(e,t){let i=this.sheet,r=0,s=0,o=!1;for(let l=0;l<e.length;l++){let a=e[l],h=this.modules.indexOf(a);if(h<s&&h>-1&&(this.modules.splice(h,1),o=!0,s--,h=-1),h==-1){if(this.modules.splice(
s++,0,a),o=!0,i)for(let c=0;c<a.rules.length;c++)i.insertRule(a.rules[c],r++)}else{for(;s<h;)r+=this.modules[s++].rules.length;r+=a.rules.length,s++}}if(i)t.adoptedStyleSheets.indexOf(this.sheet)<0&&(t.
adoptedStyleSheets=[this.sheet,...t.adoptedStyleSheets]);else{if(o){let a="";for(let h=0;h<this.modules.length;h++)a+=this.modules[h].getRules()+`
`;this.styleTag.textContent=a}let l=t.head||t;this.styleTag.parentNode!=l&&l.insertBefore(this.styleTag,l.firstChild)}}setNonce(e){this.styleTag&&this.styleTag.getAttribute("nonce")!=e&&this.styleTag.
setAttribute("nonce",e)}};var Ot={8:"Backspace",9:"Tab",10:"Enter",12:"NumLock",13:"Enter",16:"Shift",17:"Control",18:"Alt",20:"CapsLock",27:"Escape",32:" ",33:"PageUp",34:"PageDown",35:"End",36:"Home",37:"ArrowLeft",38:"Arrow\
Up",39:"ArrowRight",40:"ArrowDown",44:"PrintScreen",45:"Insert",46:"Delete",59:";",61:"=",91:"Meta",92:"Meta",106:"*",107:"+",108:",",109:"-",110:".",111:"/",144:"NumLock",145:"ScrollLock",160:"Shift",
161:"Shift",162:"Control",163:"Control",164:"Alt",165:"Alt",173:"-",186:";",187:"=",188:",",189:"-",190:".",191:"/",192:"`",219:"[",220:"\\",221:"]",222:"'"},Rn={48:")",49:"!",50:"@",51:"#",52:"$",53:"\
%",54:"^",55:"&",56:"*",57:"(",59:":",61:"+",173:"_",186:":",187:"+",188:"<",189:"_",190:">",191:"?",192:"~",219:"{",220:"|",221:"}",222:'"'},zp=typeof navigator<"u"&&/Mac/.test(navigator.platform),qp=typeof navigator<
"u"&&/MSIE \d|Trident\/(?:[7-9]|\d{2,})\..*rv:(\d+)/.exec(navigator.userAgent);for(fe=0;fe<10;fe++)Ot[48+fe]=Ot[96+fe]=String(fe);var fe;for(fe=1;fe<=24;fe++)Ot[fe+111]="F"+fe;var fe;for(fe=65;fe<=90;fe++)
Ot[fe]=String.fromCharCode(fe+32),Rn[fe]=String.fromCharCode(fe);var fe;for(wr in Ot)Rn.hasOwnProperty(wr)||(Rn[wr]=Ot[wr]);var wr;function Lh(n){var e=zp&&n.metaKey&&n.shiftKey&&!n.ctrlKey&&!n.altKey||
qp&&n.shiftKey&&n.key&&n.key.length==1||n.key=="Unidentified",t=!e&&n.key||(n.shiftKey?Rn:Ot)[n.keyCode]||n.key||"Unidentified";return t=="Esc"&&(t="Escape"),t=="Del"&&(t="Delete"),t=="Left"&&(t="Arro\
wLeft"),t=="Up"&&(t="ArrowUp"),t=="Right"&&(t="ArrowRight"),t=="Down"&&(t="ArrowDown"),t}function je(){var n=arguments[0];typeof n=="string"&&(n=document.createElement(n));var e=1,t=arguments[1];if(t&&typeof t=="object"&&t.nodeType==null&&!Array.isArray(t)){for(var i in t)if(Object.prototype.
hasOwnProperty.call(t,i)){var r=t[i];typeof r=="string"?n.setAttribute(i,r):r!=null&&(n[i]=r)}e++}for(;e<arguments.length;e++)Bh(n,arguments[e]);return n}function Bh(n,e){if(typeof e=="string")n.appendChild(
document.createTextNode(e));else if(e!=null)if(e.nodeType!=null)n.appendChild(e);else if(Array.isArray(e))for(var t=0;t<e.length;t++)Bh(n,e[t]);else throw new RangeError("Unsupported child node: "+e)}var De=typeof navigator<"u"?navigator:{userAgent:"",vendor:"",platform:""},vo=typeof document<"u"?document:{documentElement:{style:{}}},yo=/Edge\/(\d+)/.exec(De.userAgent),vc=/MSIE \d/.test(De.userAgent),
wo=/Trident\/(?:[7-9]|\d{2,})\..*rv:(\d+)/.exec(De.userAgent),Ur=!!(vc||wo||yo),Ih=!Ur&&/gecko\/(\d+)/i.test(De.userAgent),ao=!Ur&&/Chrome\/(\d+)/.exec(De.userAgent),Fh="webkitFontSmoothing"in vo.documentElement.
style,bo=!Ur&&/Apple Computer/.test(De.vendor),Vh=bo&&(/Mobile\/\w+/.test(De.userAgent)||De.maxTouchPoints>2),M={mac:Vh||/Mac/.test(De.platform),windows:/Win/.test(De.platform),linux:/Linux|X11/.test(
De.platform),ie:Ur,ie_version:vc?vo.documentMode||6:wo?+wo[1]:yo?+yo[1]:0,gecko:Ih,gecko_version:Ih?+(/Firefox\/(\d+)/.exec(De.userAgent)||[0,0])[1]:0,chrome:!!ao,chrome_version:ao?+ao[1]:0,ios:Vh,android:/Android\b/.
test(De.userAgent),webkit:Fh,webkit_version:Fh?+(/\bAppleWebKit\/(\d+)/.exec(De.userAgent)||[0,0])[1]:0,safari:bo,safari_version:bo?+(/\bVersion\/(\d+(\.\d+)?)/.exec(De.userAgent)||[0,0])[1]:0,tabSize:vo.
documentElement.style.tabSize!=null?"tab-size":"-moz-tab-size"};function Gr(n,e){for(let t in n)t=="class"&&e.class?e.class+=" "+n.class:t=="style"&&e.style?e.style+=";"+n.style:e[t]=n[t];return e}var Or=Object.
create(null);function al(n,e,t){if(n==e)return!0;n||(n=Or),e||(e=Or);let i=Object.keys(n),r=Object.keys(e);if(i.length-0!=r.length-0)return!1;for(let s of i)if(s!=t&&(r.indexOf(s)==-1||n[s]!==e[s]))return!1;
return!0}function Up(n,e){for(let t=n.attributes.length-1;t>=0;t--){let i=n.attributes[t].name;e[i]==null&&n.removeAttribute(i)}for(let t in e){let i=e[t];t=="style"?n.style.cssText=i:n.getAttribute(t)!=
i&&n.setAttribute(t,i)}}function Hh(n,e,t){let i=!1;if(e)for(let r in e)t&&r in t||(i=!0,r=="style"?n.style.cssText="":n.removeAttribute(r));if(t)for(let r in t)e&&e[r]==t[r]||(i=!0,r=="style"?n.style.
cssText=t[r]:n.setAttribute(r,t[r]));return i}function Gp(n){let e=Object.create(null);for(let t=0;t<n.attributes.length;t++){let i=n.attributes[t];e[i.name]=i.value}return e}var xt=class{eq(e){return!1}updateDOM(e,t,i){
return!1}compare(e){return this==e||this.constructor==e.constructor&&this.eq(e)}get estimatedHeight(){return-1}get lineBreaks(){return 0}ignoreEvent(e){return!0}coordsAt(e,t,i){return null}get isHidden(){
return!1}get editable(){return!1}destroy(e){}},Be=(function(n){return n[n.Text=0]="Text",n[n.WidgetBefore=1]="WidgetBefore",n[n.WidgetAfter=2]="WidgetAfter",n[n.WidgetRange=3]="WidgetRange",n})(Be||(Be=
{})),z=class extends yt{constructor(e,t,i,r){super(),this.startSide=e,this.endSide=t,this.widget=i,this.spec=r}get heightRelevant(){return!1}static mark(e){return new Ci(e)}static widget(e){let t=Math.
max(-1e4,Math.min(1e4,e.side||0)),i=!!e.block;return t+=i&&!e.inlineOrder?t>0?3e8:-4e8:t>0?1e8:-1e8,new hn(e,t,t,i,e.widget||null,!1)}static replace(e){let t=!!e.block,i,r;if(e.isBlockGap)i=-5e8,r=4e8;else{
let{start:s,end:o}=yc(e,t);i=(s?t?-3e8:-1:5e8)-1,r=(o?t?2e8:1:-6e8)+1}return new hn(e,i,r,t,e.widget||null,!0)}static line(e){return new Ei(e)}static set(e,t=!1){return Q.of(e,t)}hasHeight(){return this.
widget?this.widget.estimatedHeight>-1:!1}};z.none=Q.empty;var Ci=class n extends z{constructor(e){let{start:t,end:i}=yc(e);super(t?-1:5e8,i?1:-6e8,null,e),this.tagName=e.tagName||"span",this.attrs=e.class&&
e.attributes?Gr(e.attributes,{class:e.class}):e.class?{class:e.class}:e.attributes||Or}eq(e){return this==e||e instanceof n&&this.tagName==e.tagName&&al(this.attrs,e.attrs)}range(e,t=e){if(e>=t)throw new RangeError(
"Mark decorations may not be empty");return super.range(e,t)}};Ci.prototype.point=!1;var Ei=class n extends z{constructor(e){super(-2e8,-2e8,null,e)}eq(e){return e instanceof n&&this.spec.class==e.spec.
class&&al(this.spec.attributes,e.spec.attributes)}range(e,t=e){if(t!=e)throw new RangeError("Line decoration ranges must be zero-length");return super.range(e,t)}};Ei.prototype.mapMode=Oe.TrackBefore;
Ei.prototype.point=!0;var hn=class n extends z{constructor(e,t,i,r,s,o){super(t,i,s,e),this.block=r,this.isReplace=o,this.mapMode=r?t<=0?Oe.TrackBefore:Oe.TrackAfter:Oe.TrackDel}get type(){return this.
startSide!=this.endSide?Be.WidgetRange:this.startSide<=0?Be.WidgetBefore:Be.WidgetAfter}get heightRelevant(){return this.block||!!this.widget&&(this.widget.estimatedHeight>=5||this.widget.lineBreaks>0)}eq(e){
return e instanceof n&&Kp(this.widget,e.widget)&&this.block==e.block&&this.startSide==e.startSide&&this.endSide==e.endSide}range(e,t=e){if(this.isReplace&&(e>t||e==t&&this.startSide>0&&this.endSide<=0))
throw new RangeError("Invalid range for replacement decoration");if(!this.isReplace&&t!=e)throw new RangeError("Widget decorations can only have zero-length ranges");return super.range(e,t)}};hn.prototype.
point=!0;function yc(n,e=!1){let{inclusiveStart:t,inclusiveEnd:i}=n;return t==null&&(t=n.inclusive),i==null&&(i=n.inclusive),{start:t??e,end:i??e}}function Kp(n,e){return n==e||!!(n&&e&&n.compare(e))}
function In(n,e,t,i=0){let r=t.length-1;r>=0&&t[r]+i>=n?t[r]=Math.max(t[r],e):t.push(n,e)}var Rr=class n extends yt{constructor(e,t,i){super(),this.tagName=e,this.attributes=t,this.rank=i}eq(e){return e==
this||e instanceof n&&this.tagName==e.tagName&&al(this.attributes,e.attributes)}static create(e){return new n(e.tagName,e.attributes||Or,e.rank==null?50:Math.max(0,Math.min(e.rank,100)))}static set(e,t=!1){
return Q.of(e,t)}};Rr.prototype.startSide=Rr.prototype.endSide=-1;var we=n=>n.nodeType==1,Wn=n=>n.nodeType==3;function Ai(n){let e;return n.nodeType==11?e=n.getSelection?n:n.ownerDocument:e=n,e.getSelection()}
function xo(n,e){return e?n==e||n.contains(e.nodeType!=1?e.parentNode:e):!1}function gi(n,e){if(!e.anchorNode)return!1;try{return xo(n,e.anchorNode)}catch{return!1}}function vi(n){return Wn(n)?_i(n,0,
n.nodeValue.length).getClientRects():we(n)?n.getClientRects():[]}function yi(n,e,t,i){return t?Wh(n,e,t,i,-1)||Wh(n,e,t,i,1):!1}function jt(n){for(var e=0;;e++)if(n=n.previousSibling,!n)return e}function Fn(n){
return we(n)&&/^(DIV|P|LI|UL|OL|BLOCKQUOTE|DD|DT|H\d|SECTION|PRE)$/.test(n.nodeName)}function Wh(n,e,t,i,r){for(;;){if(n==t&&e==i)return!0;if(e==(r<0?0:Pt(n))){if(n.nodeName=="DIV")return!1;let s=n.parentNode;
if(!s||!we(s))return!1;e=jt(n)+(r<0?0:1),n=s}else if(we(n)){if(n=n.childNodes[e+(r<0?-1:0)],we(n)&&(n.nodeName=="IMG"||n.nodeName=="BR"||n.contentEditable=="false"))return!1;e=r<0?Pt(n):0}else return!1}}
function Pt(n){return Wn(n)?n.nodeValue.length:n.childNodes.length}function Ti(n,e){let{left:t,right:i}=n;if(t==i)return n;let r=e?t:i;return{left:r,right:r,top:n.top,bottom:n.bottom}}function hl(n,e){
let{left:t,right:i,top:r,bottom:s}=n;for(let o of e)o.left!=null&&(t=Math.max(t,o.left)),o.right!=null&&(i=Math.min(i,o.right)),o.top!=null&&(r=Math.max(r,o.top)),o.bottom!=null&&(s=Math.min(s,o.bottom));
return{left:t,right:i,top:r,bottom:s}}function Yp(n){let e=n.visualViewport;return e?{left:0,right:e.width,top:0,bottom:e.height}:{left:0,right:n.innerWidth,top:0,bottom:n.innerHeight}}function wc(n,e){
let t=e.width/n.offsetWidth,i=e.height/n.offsetHeight;return(t>.995&&t<1.005||!isFinite(t)||Math.abs(e.width-n.offsetWidth)<1)&&(t=1),(i>.995&&i<1.005||!isFinite(i)||Math.abs(e.height-n.offsetHeight)<
1)&&(i=1),{scaleX:t,scaleY:i}}function Xp(n,e,t,i,r,s,o,l,a){let h=n.ownerDocument,c=h.defaultView||window;for(let u=n,f=!1;u&&!f;)if(we(u)){let d,m=u==h.body,g=1,v=1,y=!0,b=!0;if(m)d=Yp(c);else{let k=getComputedStyle(
u);if(/^(fixed|sticky)$/.test(k.position)&&(f=!0),(u.scrollHeight<=u.clientHeight||!/auto|scroll/.test(k.overflowY))&&(b=!1),(u.scrollWidth<=u.clientWidth||!/auto|scroll/.test(k.overflowX))&&(y=!1),!y&&
!b){u=u.assignedSlot||u.parentNode;continue}let C=u.getBoundingClientRect();({scaleX:g,scaleY:v}=wc(u,C)),d={left:C.left,right:C.left+u.clientWidth*g,top:C.top,bottom:C.top+u.clientHeight*v}}let w=hl(
d,t),x=0,S=0;if(b)if(s=="nearest")e.top<w.top+l?(S=e.top-(w.top+l),i>0&&e.bottom>w.bottom+S&&(S=e.bottom-w.bottom+l)):e.bottom>w.bottom-l&&(S=e.bottom-w.bottom+l,i<0&&e.top-S<w.top&&(S=e.top-(w.top+l)));else{
let k=e.bottom-e.top,C=w.bottom-w.top;S=(s=="center"&&k<=C?e.top+k/2-C/2:s=="start"||s=="center"&&i<0?e.top-l:e.bottom-C+l)-w.top}if(y&&(r=="nearest"?e.left<w.left+o?(x=e.left-(w.left+o),i>0&&e.right>
w.right+x&&(x=e.right-w.right+o)):e.right>w.right-o&&(x=e.right-w.right+o,i<0&&e.left<w.left+x&&(x=e.left-(w.left+o))):x=(r=="center"?e.left+(e.right-e.left)/2-(w.right-w.left)/2:r=="start"==a?e.left-
o:e.right-(w.right-w.left)+o)-w.left),x||S)if(m)c.scrollBy(x,S);else{let k=0,C=0;if(S){let E=u.scrollTop;u.scrollTop+=S/v,C=(u.scrollTop-E)*v}if(x){let E=u.scrollLeft;u.scrollLeft+=x/g,k=(u.scrollLeft-
E)*g}e={left:e.left-k,top:e.top-C,right:e.right-k,bottom:e.bottom-C},k&&Math.abs(k-x)<1&&(r="nearest"),C&&Math.abs(C-S)<1&&(s="nearest")}if(m)break;(e.top<d.top||e.bottom>d.bottom||e.left<d.left||e.right>
d.right)&&(e={left:Math.max(e.left,d.left),right:Math.min(e.right,d.right),top:Math.max(e.top,d.top),bottom:Math.min(e.bottom,d.bottom)}),t=t.filter(k=>!u.contains(k.elt)),u=u.assignedSlot||u.parentNode}else if(u.
nodeType==11)u=u.host;else break}function bc(n,e=!0){let t=n.ownerDocument,i=null,r=null;for(let s=n.parentNode;s&&!(s==t.body||(!e||i)&&r);)if(we(s))!r&&s.scrollHeight>s.clientHeight&&/scroll|auto/.test(
getComputedStyle(s).overflowY)&&(r=s),e&&!i&&s.scrollWidth>s.clientWidth&&/scroll|auto/.test(getComputedStyle(s).overflowX)&&(i=s),s=s.assignedSlot||s.parentNode;else if(s.nodeType==11)s=s.host;else break;
return{x:i,y:r}}var ko=class{constructor(){this.anchorNode=null,this.anchorOffset=0,this.focusNode=null,this.focusOffset=0}eq(e){return this.anchorNode==e.anchorNode&&this.anchorOffset==e.anchorOffset&&
this.focusNode==e.focusNode&&this.focusOffset==e.focusOffset}setRange(e){let{anchorNode:t,focusNode:i}=e;this.set(t,Math.min(e.anchorOffset,t?Pt(t):0),i,Math.min(e.focusOffset,i?Pt(i):0))}set(e,t,i,r){
this.anchorNode=e,this.anchorOffset=t,this.focusNode=i,this.focusOffset=r}};function xc(n){let e=[];for(let t=n;t;t=t.nodeType==11?t.host:t.parentNode)we(t)&&e.push({node:t,left:t.scrollLeft,top:t.scrollTop});
return e}function kc(n,e=!0){for(let{node:t,left:i,top:r}of n)e&&t.scrollTop!=r&&(t.scrollTop=r),t.scrollLeft!=i&&(t.scrollLeft=i)}var ln=null;M.safari&&M.safari_version>=26&&(ln=!1);function Sc(n){if(n.
setActive)return n.setActive();if(ln)return n.focus(ln);let e=xc(n);n.focus(ln==null?{get preventScroll(){return ln={preventScroll:!0},!0}}:void 0),ln||(ln=!1,kc(e))}var jh;function _i(n,e,t=e){let i=jh||
(jh=document.createRange());return i.setEnd(n,t),i.setStart(n,e),i}function Vn(n,e,t,i){let r={key:e,code:e,keyCode:t,which:t,cancelable:!0};i&&({altKey:r.altKey,ctrlKey:r.ctrlKey,shiftKey:r.shiftKey,
metaKey:r.metaKey}=i);let s=new KeyboardEvent("keydown",r);s.synthetic=!0,n.dispatchEvent(s);let o=new KeyboardEvent("keyup",r);return o.synthetic=!0,n.dispatchEvent(o),s.defaultPrevented||o.defaultPrevented}
function Jp(n){for(;n;){if(n&&(n.nodeType==9||n.nodeType==11&&n.host))return n;n=n.assignedSlot||n.parentNode}return null}function Qp(n,e){let t=e.focusNode,i=e.focusOffset;if(!t||e.anchorNode!=t||e.anchorOffset!=
i)return!1;for(i=Math.min(i,Pt(t));;)if(i){if(!we(t))return!1;let r=t.childNodes[i-1];r.contentEditable=="false"?i--:(t=r,i=Pt(t))}else{if(t==n)return!0;i=jt(t),t=t.parentNode}}function Cc(n){return n instanceof
Window?n.pageYOffset>Math.max(0,n.document.documentElement.scrollHeight-n.innerHeight-4):n.scrollTop>Math.max(1,n.scrollHeight-n.clientHeight-4)}function Ec(n,e){for(let t=n,i=e;;){if(Wn(t)&&i>0)return{
node:t,offset:i};if(we(t)&&i>0){if(t.contentEditable=="false")return null;t=t.childNodes[i-1],i=Pt(t)}else if(t.parentNode&&!Fn(t))i=jt(t),t=t.parentNode;else return null}}function Ac(n,e){for(let t=n,
i=e;;){if(Wn(t)&&i<t.nodeValue.length)return{node:t,offset:i};if(we(t)&&i<t.childNodes.length){if(t.contentEditable=="false")return null;t=t.childNodes[i],i=0}else if(t.parentNode&&!Fn(t))i=jt(t)+1,t=
t.parentNode;else return null}}var bt=class n{constructor(e,t,i=!0){this.node=e,this.offset=t,this.precise=i}static before(e,t){return new n(e.parentNode,jt(e),t)}static after(e,t){return new n(e.parentNode,
jt(e)+1,t)}},ie=(function(n){return n[n.LTR=0]="LTR",n[n.RTL=1]="RTL",n})(ie||(ie={})),jn=ie.LTR,cl=ie.RTL;function Tc(n){let e=[];for(let t=0;t<n.length;t++)e.push(1<<+n[t]);return e}var Zp=Tc("88888\
88888888888888888888888888888866688888878783333333333788888800000000000000000000000000888888000000000000000000000000008888888888888888888888888888888888888786666888808888866338088830888880000000000000\
0000000000800000000000000000000000000000008"),em=Tc("444444882662728899999999999222222222222222222222222222222222222222222222222999999999999999999999444444444464422282222222222222222222222222222222222\
2222222222222222222222222222222222222222222222222222222222222222222999999949999999229989999223333333333"),So=Object.create(null),wt=[];for(let n of["()","[]","{}"]){let e=n.charCodeAt(0),t=n.charCodeAt(
1);So[e]=t,So[t]=-e}function _c(n){return n<=247?Zp[n]:1424<=n&&n<=1524?2:1536<=n&&n<=1785?em[n-1536]:1774<=n&&n<=2220?4:8192<=n&&n<=8204?256:64336<=n&&n<=65023?4:1}var tm=/[\u0590-\u05f4\u0600-\u06ff\u0700-\u08ac\ufb50-\ufdff]/,
Qe=class{get dir(){return this.level%2?cl:jn}constructor(e,t,i){this.from=e,this.to=t,this.level=i}side(e,t){return this.dir==t==e?this.to:this.from}forward(e,t){return e==(this.dir==t)}static find(e,t,i,r){
let s=-1;for(let o=0;o<e.length;o++){let l=e[o];if(l.from<=t&&l.to>=t){if(l.level==i)return o;(s<0||(r!=0?r<0?l.from<t:l.to>t:e[s].level>l.level))&&(s=o)}}if(s<0)throw new RangeError("Index out of ran\
ge");return s}};function Mc(n,e){if(n.length!=e.length)return!1;for(let t=0;t<n.length;t++){let i=n[t],r=e[t];if(i.from!=r.from||i.to!=r.to||i.direction!=r.direction||!Mc(i.inner,r.inner))return!1}return!0}
var ee=[];function nm(n,e,t,i,r){for(let s=0;s<=i.length;s++){let o=s?i[s-1].to:e,l=s<i.length?i[s].from:t,a=s?256:r;for(let h=o,c=a,u=a;h<l;h++){let f=_c(n.charCodeAt(h));f==512?f=c:f==8&&u==4&&(f=16),
ee[h]=f==4?2:f,f&7&&(u=f),c=f}for(let h=o,c=a,u=a;h<l;h++){let f=ee[h];if(f==128)h<l-1&&c==ee[h+1]&&c&24?f=ee[h]=c:ee[h]=256;else if(f==64){let d=h+1;for(;d<l&&ee[d]==64;)d++;let m=h&&c==8||d<t&&ee[d]==
8?u==1?1:8:256;for(let g=h;g<d;g++)ee[g]=m;h=d-1}else f==8&&u==1&&(ee[h]=1);c=f,f&7&&(u=f)}}}function im(n,e,t,i,r){let s=r==1?2:1;for(let o=0,l=0,a=0;o<=i.length;o++){let h=o?i[o-1].to:e,c=o<i.length?
i[o].from:t;for(let u=h,f,d,m;u<c;u++)if(d=So[f=n.charCodeAt(u)])if(d<0){for(let g=l-3;g>=0;g-=3)if(wt[g+1]==-d){let v=wt[g+2],y=v&2?r:v&4?v&1?s:r:0;y&&(ee[u]=ee[wt[g]]=y),l=g;break}}else{if(wt.length==
189)break;wt[l++]=u,wt[l++]=f,wt[l++]=a}else if((m=ee[u])==2||m==1){let g=m==r;a=g?0:1;for(let v=l-3;v>=0;v-=3){let y=wt[v+2];if(y&2)break;if(g)wt[v+2]|=2;else{if(y&4)break;wt[v+2]|=4}}}}}function rm(n,e,t,i){
for(let r=0,s=i;r<=t.length;r++){let o=r?t[r-1].to:n,l=r<t.length?t[r].from:e;for(let a=o;a<l;){let h=ee[a];if(h==256){let c=a+1;for(;;)if(c==l){if(r==t.length)break;c=t[r++].to,l=r<t.length?t[r].from:
e}else if(ee[c]==256)c++;else break;let u=s==1,f=(c<e?ee[c]:i)==1,d=u==f?u?1:2:i;for(let m=c,g=r,v=g?t[g-1].to:n;m>a;)m==v&&(m=t[--g].from,v=g?t[g-1].to:n),ee[--m]=d;a=c}else s=h,a++}}}function Co(n,e,t,i,r,s,o){
let l=i%2?2:1;if(i%2==r%2)for(let a=e,h=0;a<t;){let c=!0,u=!1;if(h==s.length||a<s[h].from){let g=ee[a];g!=l&&(c=!1,u=g==16)}let f=!c&&l==1?[]:null,d=c?i:i+1,m=a;e:for(;;)if(h<s.length&&m==s[h].from){if(u)
break e;let g=s[h];if(!c)for(let v=g.to,y=h+1;;){if(v==t)break e;if(y<s.length&&s[y].from==v)v=s[y++].to;else{if(ee[v]==l)break e;break}}if(h++,f)f.push(g);else{g.from>a&&o.push(new Qe(a,g.from,d));let v=g.
direction==jn!=!(d%2);Eo(n,v?i+1:i,r,g.inner,g.from,g.to,o),a=g.to}m=g.to}else{if(m==t||(c?ee[m]!=l:ee[m]==l))break;m++}f?Co(n,a,m,i+1,r,f,o):a<m&&o.push(new Qe(a,m,d)),a=m}else for(let a=t,h=s.length;a>
e;){let c=!0,u=!1;if(!h||a>s[h-1].to){let g=ee[a-1];g!=l&&(c=!1,u=g==16)}let f=!c&&l==1?[]:null,d=c?i:i+1,m=a;e:for(;;)if(h&&m==s[h-1].to){if(u)break e;let g=s[--h];if(!c)for(let v=g.from,y=h;;){if(v==
e)break e;if(y&&s[y-1].to==v)v=s[--y].from;else{if(ee[v-1]==l)break e;break}}if(f)f.push(g);else{g.to<a&&o.push(new Qe(g.to,a,d));let v=g.direction==jn!=!(d%2);Eo(n,v?i+1:i,r,g.inner,g.from,g.to,o),a=
g.from}m=g.from}else{if(m==e||(c?ee[m-1]!=l:ee[m-1]==l))break;m--}f?Co(n,m,a,i+1,r,f,o):m<a&&o.push(new Qe(m,a,d)),a=m}}function Eo(n,e,t,i,r,s,o){let l=e%2?2:1;nm(n,r,s,i,l),im(n,r,s,i,l),rm(r,s,i,l),
Co(n,r,s,e,t,i,o)}function sm(n,e,t){if(!n)return[new Qe(0,0,e==cl?1:0)];if(e==jn&&!t.length&&!tm.test(n))return Oc(n.length);if(t.length)for(;n.length>ee.length;)ee[ee.length]=256;let i=[],r=e==jn?0:
1;return Eo(n,r,r,t,0,n.length,i),i}function Oc(n){return[new Qe(0,n,0)]}var Rc="";function om(n,e,t,i,r){var s;if(!n.length)return null;let o=i.head-n.from,l;if(i.head==n.from&&i.assoc<0){if(!r)return null;
o=e[l=0].side(!1,t)}else if(i.head==n.to&&i.assoc>0){if(r)return null;o=e[l=e.length-1].side(!0,t)}else l=Qe.find(e,o,(s=i.bidiLevel)!==null&&s!==void 0?s:-1,i.assoc);let a=e[l],h=a.side(r,t);if(o==h){
let f=l+=r?1:-1;if(f<0||f>=e.length)return null;a=e[l=f],o=a.side(!r,t),h=a.side(r,t)}let c=ye(n.text,o,a.forward(r,t));(c<a.from||c>a.to)&&(c=h),Rc=n.text.slice(Math.min(o,c),Math.max(o,c));let u=l==
(r?e.length-1:0)?null:e[l+(r?1:-1)];if(c==h){if(!u)return r?A.cursor(n.to,1):A.cursor(n.from,-1);if(u.level+(r?0:1)<a.level)return A.cursor(u.side(!r,t)+n.from,u.forward(r,t)?1:-1,u.level)}return A.cursor(
c+n.from,a.forward(r,t)?-1:1,a.level)}function lm(n,e,t){for(let i=e;i<t;i++){let r=_c(n.charCodeAt(i));if(r==1)return jn;if(r==2||r==4)return cl}}var Dc=P.define(),Pc=P.define(),Nc=P.define(),Lc=P.define(),
Ao=P.define(),Bc=P.define(),Ic=P.define(),ul=P.define(),fl=P.define(),Fc=P.define({combine:n=>n.some(e=>e)}),am=P.define({combine:n=>n.some(e=>e)}),Vc=P.define(),wi=class n{constructor(e,t,i,r,s,o=!1){
this.range=e,this.y=t,this.x=i,this.yMargin=r,this.xMargin=s,this.isSnapshot=o}map(e){return e.empty?this:new n(this.range.map(e),this.y,this.x,this.yMargin,this.xMargin,this.isSnapshot)}clip(e){return this.
range.to<=e.doc.length?this:new n(A.cursor(e.doc.length),this.y,this.x,this.yMargin,this.xMargin,this.isSnapshot)}},br=X.define({map:(n,e)=>n.map(e)}),Hc=X.define();function $e(n,e,t){let i=n.facet(Lc);
i.length?i[0](e):window.onerror&&window.onerror(String(e),t,void 0,void 0,e)||(t?console.error(t+":",e):console.error(e))}var Rt=P.define({combine:n=>n.length?n[0]:!0}),hm=0,Pn=P.define({combine(n){return n.
filter((e,t)=>{for(let i=0;i<t;i++)if(n[i].plugin==e.plugin)return!1;return!0})}}),Ie=class n{constructor(e,t,i,r,s){this.id=e,this.create=t,this.domEventHandlers=i,this.domEventObservers=r,this.baseExtensions=
s(this),this.extension=this.baseExtensions.concat(Pn.of({plugin:this,arg:void 0}))}of(e){return this.baseExtensions.concat(Pn.of({plugin:this,arg:e}))}static define(e,t){let{eventHandlers:i,eventObservers:r,
provide:s,decorations:o}=t||{};return new n(hm++,e,i,r,l=>{let a=[];return o&&a.push(Kr.of(h=>{let c=h.plugin(l);return c?o(c):z.none})),s&&a.push(s(l)),a})}static fromClass(e,t){return n.define((i,r)=>new e(
i,r),t)}},bi=class{constructor(e){this.spec=e,this.mustUpdate=null,this.value=null}get plugin(){return this.spec&&this.spec.plugin}update(e){if(this.value){if(this.mustUpdate){let t=this.mustUpdate;if(this.
mustUpdate=null,this.value.update)try{this.value.update(t)}catch(i){if($e(t.state,i,"CodeMirror plugin crashed"),this.value.destroy)try{this.value.destroy()}catch{}this.deactivate()}}}else if(this.spec)
try{this.value=this.spec.plugin.create(e,this.spec.arg)}catch(t){$e(e.state,t,"CodeMirror plugin crashed"),this.deactivate()}return this}destroy(e){var t;if(!((t=this.value)===null||t===void 0)&&t.destroy)
try{this.value.destroy()}catch(i){$e(e.state,i,"CodeMirror plugin crashed")}}deactivate(){this.spec=this.value=null}},Wc=P.define(),dl=P.define(),Kr=P.define(),jc=P.define(),pl=P.define(),Mi=P.define(),
$c=P.define();function $h(n,e){let t=n.state.facet($c);if(!t.length)return t;let i=t.map(s=>s instanceof Function?s(n):s),r=[];return Q.spans(i,e.from,e.to,{point(){},span(s,o,l,a){let h=s-e.from,c=o-
e.from,u=r;for(let f=l.length-1;f>=0;f--,a--){let d=l[f].spec.bidiIsolate,m;if(a>0&&u.length&&(m=u[u.length-1]).to==h&&m.direction==d)m.to=c,u=m.inner;else{let g={from:h,to:c,direction:d,inner:[]};u.push(
g),u=g.inner}}}}),zc(e.text,r)}function zc(n,e){for(let t of e){if(t.direction==null){for(let i=t.from,r=0;i<t.to;r++){let s=r<t.inner.length?t.inner[r]:null,o=lm(n,i,s?s.from:t.to);if(o!=null){t.direction=
o;break}if(!s)break;i=s.to}t.direction==null&&(t.direction=ie.LTR)}zc(n,t.inner)}return e}var qc=P.define(),Uc=P.define();function ml(n){let e=[];for(let t of n.state.facet(Uc)){let i=t(n);i&&e.push(i)}
for(let t of n.state.facet(qc)){let i=t(n);if(i){let{win:r}=n,s=0,o=r.innerWidth,l=0,a=r.innerHeight;if(n.viewState.scrollParent){let c=n.viewState.scrollParent.getBoundingClientRect();s=Math.max(c.left,
s),o=Math.min(c.right,o),l=Math.max(c.top,l),a=Math.min(c.bottom,a)}let h={elt:n.dom};i.left!=null&&(h.left=s+i.left),i.right!=null&&(h.right=o-i.right),i.top!=null&&(h.top=l+i.top),i.bottom!=null&&(h.
bottom=a-i.bottom),e.push(h)}}return e}var pi=P.define(),rt=class n{constructor(e,t,i,r){this.fromA=e,this.toA=t,this.fromB=i,this.toB=r}join(e){return new n(Math.min(this.fromA,e.fromA),Math.max(this.
toA,e.toA),Math.min(this.fromB,e.fromB),Math.max(this.toB,e.toB))}addToSet(e){let t=e.length,i=this;for(;t>0;t--){let r=e[t-1];if(!(r.fromA>i.toA)){if(r.toA<i.fromA)break;i=i.join(r),e.splice(t-1,1)}}
return e.splice(t,0,i),e}static extendWithRanges(e,t){if(t.length==0)return e;let i=[];for(let r=0,s=0,o=0;;){let l=r<e.length?e[r].fromB:1e9,a=s<t.length?t[s]:1e9,h=Math.min(l,a);if(h==1e9)break;let c=h+
o,u=h,f=c;for(;;)if(s<t.length&&t[s]<=u){let d=t[s+1];s+=2,u=Math.max(u,d);for(let m=r;m<e.length&&e[m].fromB<=u;m++)o=e[m].toA-e[m].toB;f=Math.max(f,d+o)}else if(r<e.length&&e[r].fromB<=u){let d=e[r++];
u=Math.max(u,d.toB),f=Math.max(f,d.toA),o=d.toA-d.toB}else break;i.push(new n(c,f,h,u))}return i}},Dr=class n{constructor(e,t,i){this.view=e,this.state=t,this.transactions=i,this.flags=0,this.startState=
e.state,this.changes=Re.empty(this.startState.doc.length);for(let s of i)this.changes=this.changes.compose(s.changes);let r=[];this.changes.iterChangedRanges((s,o,l,a)=>r.push(new rt(s,o,l,a))),this.changedRanges=
r}static create(e,t,i){return new n(e,t,i)}get viewportChanged(){return(this.flags&4)>0}get viewportMoved(){return(this.flags&8)>0}get heightChanged(){return(this.flags&2)>0}get geometryChanged(){return this.
docChanged||(this.flags&18)>0}get focusChanged(){return(this.flags&1)>0}get docChanged(){return!this.changes.empty}get selectionSet(){return this.transactions.some(e=>e.selection)}get empty(){return this.
flags==0&&this.transactions.length==0}},cm=[],ae=class{constructor(e,t,i=0){this.dom=e,this.length=t,this.flags=i,this.parent=null,e.cmTile=this}get breakAfter(){return this.flags&1}get children(){return cm}isWidget(){
return!1}get isHidden(){return!1}isComposite(){return!1}isLine(){return!1}isText(){return!1}isBlock(){return!1}get domAttrs(){return null}sync(e){if(this.flags|=2,this.flags&4){this.flags&=-5;let t=this.
domAttrs;t&&Up(this.dom,t)}}toString(){return this.constructor.name+(this.children.length?`(${this.children})`:"")+(this.breakAfter?"#":"")}destroy(){this.parent=null}setDOM(e){this.dom=e,e.cmTile=this}get posAtStart(){
return this.parent?this.parent.posBefore(this):0}get posAtEnd(){return this.posAtStart+this.length}posBefore(e,t=this.posAtStart){let i=t;for(let r of this.children){if(r==e)return i;i+=r.length+r.breakAfter}
throw new RangeError("Invalid child in posBefore")}posAfter(e){return this.posBefore(e)+e.length}covers(e){return!0}coordsIn(e,t,i){return null}domPosFor(e,t){let i=jt(this.dom),r=this.length?e>0:t>0;
return new bt(this.parent.dom,i+(r?1:0),e==0||e==this.length)}markDirty(e){this.flags&=-3,e&&(this.flags|=4),this.parent&&this.parent.flags&2&&this.parent.markDirty(!1)}get overrideDOMText(){return null}get root(){
for(let e=this;e;e=e.parent)if(e instanceof zn)return e;return null}static get(e){return e.cmTile}},$n=class extends ae{constructor(e){super(e,0),this._children=[]}isComposite(){return!0}get children(){
return this._children}get lastChild(){return this.children.length?this.children[this.children.length-1]:null}append(e){this.children.push(e),e.parent=this}sync(e){if(this.flags&2)return;super.sync(e);
let t=this.dom,i=null,r,s=e?.node==t?e:null,o=0;for(let l of this.children){if(l.sync(e),o+=l.length+l.breakAfter,r=i?i.nextSibling:t.firstChild,s&&r!=l.dom&&(s.written=!0),l.dom.parentNode==t)for(;r&&
r!=l.dom;)r=zh(r);else t.insertBefore(l.dom,r);i=l.dom}for(r=i?i.nextSibling:t.firstChild,s&&r&&(s.written=!0);r;)r=zh(r);this.length=o}};function zh(n){let e=n.nextSibling;return n.parentNode.removeChild(
n),e}var zn=class extends $n{constructor(e,t){super(t),this.view=e}owns(e){for(;e;e=e.parent)if(e==this)return!0;return!1}isBlock(){return!0}nearest(e){for(;;){if(!e)return null;let t=ae.get(e);if(t&&
this.owns(t))return t;e=e.parentNode}}blockTiles(e){for(let t=[],i=this,r=0,s=0;;)if(r==i.children.length){if(!t.length)return;i=i.parent,i.breakAfter&&s++,r=t.pop()}else{let o=i.children[r++];if(o instanceof
Dt)t.push(r),i=o,r=0;else{let l=s+o.length,a=e(o,s);if(a!==void 0)return a;s=l+o.breakAfter}}}resolveBlock(e,t){let i,r=-1,s,o=-1;if(this.blockTiles((l,a)=>{let h=a+l.length;if(e>=a&&e<=h){if(l.isWidget()&&
t>=-1&&t<=1){if(l.flags&32)return!0;l.flags&16&&(i=void 0)}(a<e||e==h&&(t<-1?l.length:l.covers(1)))&&(!i||!l.isWidget()&&i.isWidget())&&(i=l,r=e-a),(h>e||e==a&&(t>1?l.length:l.covers(-1)))&&(!s||!l.isWidget()&&
s.isWidget())&&(s=l,o=e-a)}}),!i&&!s)throw new Error("No tile at position "+e);return i&&t<0||!s?{tile:i,offset:r}:{tile:s,offset:o}}},Dt=class n extends $n{constructor(e,t,i){super(e),this.wrapper=t,
this._attrs=i?Gr(this.wrapper.attributes,{class:"cm-wrapper-partial-top"}):this.wrapper.attributes}isBlock(){return!0}covers(e){return this.children.length?e<0?this.children[0].covers(-1):this.lastChild.
covers(1):!1}get domAttrs(){return this._attrs}static of(e,t,i){let r=new n(i||document.createElement(e.tagName),e,t);return i||(r.flags|=4),r}},qn=class n extends $n{constructor(e,t){super(e),this.attrs=
t}isLine(){return!0}static start(e,t,i){let r=new n(t||document.createElement("div"),e);return(!t||!i)&&(r.flags|=4),r}get domAttrs(){return this.attrs}resolveInline(e,t,i=!1){let r=null,s=-1,o=null,l=-1;
function a(c,u){for(let f=0,d=0;f<c.children.length&&d<=u;f++){let m=c.children[f],g=d+m.length;g>=u&&(m.isComposite()?a(m,u-d):(!o||i&&o.isHidden&&(t>0&&!(o.flags&32)||i&&fm(o,m)))&&(g>u||m.flags&32&&
t<=1)?(o=m,l=u-d):(d<u||m.flags&16&&!(i&&m.isHidden)&&t>=-1)&&(r=m,s=u-d)),d=g}}a(this,e);let h=(t<0?r:o)||r||o;return h?{tile:h,offset:h==r?s:l}:null}coordsIn(e,t,i){let r=this.resolveInline(e,t,!0);
return r?r.tile.coordsIn(Math.max(0,r.offset),t,i):um(this)}domIn(e,t){let i=this.resolveInline(e,t);if(i){let{tile:r,offset:s}=i;if(this.dom.contains(r.dom))return r.isText()?new bt(r.dom,Math.min(r.
dom.nodeValue.length,s)):r.domPosFor(s,r.flags&16?1:r.flags&32?-1:t);let o=i.tile.parent,l=!1;for(let a of o.children){if(l)return new bt(a.dom,0);a==i.tile&&(l=!0)}}return new bt(this.dom,0)}};function um(n){
let e=n.dom.lastChild;if(!e)return n.dom.getBoundingClientRect();let t=vi(e);return t[t.length-1]||null}function fm(n,e){let t=n.coordsIn(0,1),i=e.coordsIn(0,1);return t&&i&&i.top<t.bottom}var Le=class n extends $n{constructor(e,t){
super(e),this.mark=t}get domAttrs(){return this.mark.attrs}static of(e,t){let i=new n(t||document.createElement(e.tagName),e);return t||(i.flags|=4),i}},an=class n extends ae{constructor(e,t){super(e,
t.length),this.text=t}sync(e){this.flags&2||(super.sync(e),this.dom.nodeValue!=this.text&&(e&&e.node==this.dom&&(e.written=!0),this.dom.nodeValue=this.text))}isText(){return!0}toString(){return JSON.stringify(
this.text)}coordsIn(e,t,i){let r=this.dom.nodeValue.length;e>r&&(e=r);let s=e,o=e,l=0;e==0&&t<0||e==r&&t>=0?M.chrome||M.gecko||(e?(s--,l=1):o<r&&(o++,l=-1)):t<0?s--:o<r&&o++;let a=_i(this.dom,s,o).getClientRects();
if(!a.length)return null;let h=a[(l?l<0:t>=0)?0:a.length-1];return M.safari&&!l&&h.width==0&&(h=Array.prototype.find.call(a,c=>c.width)||h),i==null?h:Ti(h,(l?l>0:t<0)==i)}static of(e,t){let i=new n(t||
document.createTextNode(e),e);return t||(i.flags|=2),i}},cn=class n extends ae{constructor(e,t,i,r){super(e,t,r),this.widget=i}isWidget(){return!0}get isHidden(){return this.widget.isHidden}covers(e){
return this.flags&48?!1:(this.flags&(e<0?64:128))>0}coordsIn(e,t){return this.coordsInWidget(e,t,!1)}coordsInWidget(e,t,i){let r=this.widget.coordsAt(this.dom,e,t);if(r)return r;if(i)return Ti(this.dom.
getBoundingClientRect(),this.length?e==0:t<=0);{let s=this.dom.getClientRects(),o=null;if(!s.length)return null;let l=this.flags&16?!0:this.flags&32?!1:e>0;for(let a=l?s.length-1:0;o=s[a],!(e>0?a==0:a==
s.length-1||o.top<o.bottom);a+=l?-1:1);return Ti(o,!l)}}get overrideDOMText(){if(!this.length)return q.empty;let{root:e}=this;if(!e)return q.empty;let t=this.posAtStart;return e.view.state.doc.slice(t,
t+this.length)}destroy(){super.destroy(),this.widget.destroy(this.dom)}static of(e,t,i,r,s){return s||(s=e.toDOM(t),e.editable||(s.contentEditable="false")),new n(s,i,e,r)}},Un=class extends ae{constructor(e){
let t=document.createElement("img");t.className="cm-widgetBuffer",t.setAttribute("aria-hidden","true"),super(t,0,e)}get isHidden(){return!0}get overrideDOMText(){return q.empty}coordsIn(e,t,i){let r=this.
dom.getBoundingClientRect();return i==null?r:Ti(r,t>0==i)}},To=class{constructor(e){this.index=0,this.beforeBreak=!1,this.parents=[],this.tile=e}advance(e,t,i){let{tile:r,index:s,beforeBreak:o,parents:l}=this;
for(;e||t>0;)if(r.isComposite())if(o){if(!e)break;i&&i.break(),e--,o=!1}else if(s==r.children.length){if(!e&&!l.length)break;i&&i.leave(r),o=!!r.breakAfter,{tile:r,index:s}=l.pop(),s++}else{let a=r.children[s],
h=a.breakAfter;(t>0?a.length<=e:a.length<e)&&(!i||i.skip(a,0,a.length)!==!1||!a.isComposite)?(o=!!h,s++,e-=a.length):(l.push({tile:r,index:s}),r=a,s=0,i&&a.isComposite()&&i.enter(a))}else{let a=r.length;
if(s<a&&e){let h=Math.min(e,a-s);i&&i.skip(r,s,s+h),e-=h,s+=h}if(s==a)o=!!r.breakAfter,{tile:r,index:s}=l.pop(),s++;else if(!e)break}return this.tile=r,this.index=s,this.beforeBreak=o,this}get root(){
return this.parents.length?this.parents[0].tile:this.tile}},_o=class{constructor(e,t,i,r){this.from=e,this.to=t,this.wrapper=i,this.rank=r}},Mo=class{constructor(e,t,i){this.cache=e,this.root=t,this.blockWrappers=
i,this.curLine=null,this.lastBlock=null,this.afterWidget=null,this.pos=0,this.wrappers=[],this.wrapperPos=0,this.lastGapEnd=0}addText(e,t,i,r){var s;this.flushBuffer();let o=this.ensureMarks(t,i),l=o.
lastChild;if(l&&l.isText()&&!(l.flags&8)&&l.length+e.length<512){this.cache.reused.set(l,2);let a=o.children[o.children.length-1]=new an(l.dom,l.text+e);a.parent=o}else o.append(r||an.of(e,(s=this.cache.
find(an))===null||s===void 0?void 0:s.dom));this.pos+=e.length,this.afterWidget=null}addComposition(e,t){let i=this.curLine;i.dom!=t.line.dom&&(i.setDOM(this.cache.reused.has(t.line)?ho(t.line.dom):t.
line.dom),this.cache.reused.set(t.line,2));let r=i;for(let l=t.marks.length-1;l>=0;l--){let a=t.marks[l],h=r.lastChild;if(h instanceof Le&&h.mark.eq(a.mark))h.dom!=a.dom&&h.setDOM(ho(a.dom)),r=h;else{
let{dom:c}=a;this.cache.reused.get(a)&&ae.get(a.dom)&&(c=ho(a.dom));let u=Le.of(a.mark,c);r.append(u),r=u}this.cache.reused.set(a,2)}let s=ae.get(e.text);s&&this.cache.reused.set(s,2);let o=new an(e.text,
e.text.nodeValue);o.flags|=8,this.pos=e.range.toB,r.append(o)}addInlineWidget(e,t,i){let r=this.afterWidget&&e.flags&48&&(this.afterWidget.flags&48)==(e.flags&48);r||this.flushBuffer();let s=this.ensureMarks(
t,i);!r&&!(e.flags&16)&&s.append(this.getBuffer(1)),s.append(e),this.pos+=e.length,this.afterWidget=e}addMark(e,t,i){this.flushBuffer(),this.ensureMarks(t,i).append(e),this.pos+=e.length,this.afterWidget=
null}addBlockWidget(e){this.getBlockPos().append(e),this.pos+=e.length,e.widget instanceof Hn&&(this.lastGapEnd=this.pos),this.lastBlock=e,this.endLine()}continueWidget(e){let t=this.afterWidget||this.
lastBlock;t.length+=e,this.pos+=e}addLineStart(e,t){var i;e||(e=Gc);let r=qn.start(e,t||((i=this.cache.find(qn))===null||i===void 0?void 0:i.dom),!!t);this.getBlockPos().append(this.lastBlock=this.curLine=
r)}addLine(e){this.getBlockPos().append(e),this.pos+=e.length,this.lastBlock=e,this.endLine()}addBreak(){this.lastBlock.flags|=1,this.endLine(),this.pos++}addLineStartIfNotCovered(e){this.blockPosCovered()||
this.addLineStart(e)}ensureLine(e){this.curLine||this.addLineStart(e)}ensureMarks(e,t){var i;let r=this.curLine;for(let s=e.length-1;s>=0;s--){let o=e[s],l;if(t>0&&(l=r.lastChild)&&l instanceof Le&&l.
mark.eq(o))r=l,t--;else{let a=Le.of(o,(i=this.cache.find(Le,h=>h.mark.eq(o)))===null||i===void 0?void 0:i.dom);r.append(a),r=a,t=0}}return r}endLine(){if(this.curLine){this.flushBuffer();let e=this.curLine.
lastChild;(!e||!qh(this.curLine,!1)||e.dom.nodeName!="BR"&&e.isWidget()&&!(M.ios&&qh(this.curLine,!0)))&&this.curLine.append(this.cache.findWidget(co,0,32)||new cn(co.toDOM(),0,co,32)),this.curLine=this.
afterWidget=null}}updateBlockWrappers(){this.wrapperPos>this.pos+1e4&&(this.blockWrappers.goto(this.pos),this.wrappers.length=0);for(let e=this.wrappers.length-1;e>=0;e--)this.wrappers[e].to<this.pos&&
this.wrappers.splice(e,1);for(let e=this.blockWrappers;e.value&&e.from<=this.pos;e.next())if(e.to>=this.pos){let t=e.rank*102+e.value.rank,i=new _o(e.from,e.to,e.value,t),r=this.wrappers.length;for(;r>
0&&(this.wrappers[r-1].rank-i.rank||this.wrappers[r-1].to-i.to)<0;)r--;this.wrappers.splice(r,0,i)}this.wrapperPos=this.pos}getBlockPos(){var e;this.updateBlockWrappers();let t=this.root;for(let i of this.
wrappers){let r=t.lastChild;if(i.from<this.pos&&r instanceof Dt&&r.wrapper.eq(i.wrapper))t=r;else{let s=Dt.of(i.wrapper,i.from<this.lastGapEnd,(e=this.cache.find(Dt,o=>o.wrapper.eq(i.wrapper)))===null||
e===void 0?void 0:e.dom);t.append(s),t=s}}return t}blockPosCovered(){let e=this.lastBlock;return e!=null&&!e.breakAfter&&(!e.isWidget()||(e.flags&160)>0)}getBuffer(e){let t=2|(e<0?16:32),i=this.cache.
find(Un,void 0,1);return i&&(i.flags=t),i||new Un(t)}flushBuffer(){this.afterWidget&&!(this.afterWidget.flags&32)&&(this.afterWidget.parent.append(this.getBuffer(-1)),this.afterWidget=null)}},Oo=class{constructor(e){
this.skipCount=0,this.text="",this.textOff=0,this.cursor=e.iter()}skip(e){this.textOff+e<=this.text.length?this.textOff+=e:(this.skipCount+=e-(this.text.length-this.textOff),this.text="",this.textOff=
0)}next(e){if(this.textOff==this.text.length){let{value:r,lineBreak:s,done:o}=this.cursor.next(this.skipCount);if(this.skipCount=0,o)throw new Error("Ran out of text content when drawing inline views");
this.text=r;let l=this.textOff=Math.min(e,r.length);return s?null:r.slice(0,l)}let t=Math.min(this.text.length,this.textOff+e),i=this.text.slice(this.textOff,t);return this.textOff=t,i}},Pr=[cn,qn,an,
Le,Un,Dt,zn];for(let n=0;n<Pr.length;n++)Pr[n].bucket=n;var Ro=class{constructor(e){this.view=e,this.buckets=Pr.map(()=>[]),this.index=Pr.map(()=>0),this.reused=new Map,this.dir=1}add(e){let t=e.constructor.
bucket,i=this.buckets[t];i.length<6?i.push(e):i[this.index[t]=(this.index[t]+1)%6]=e}find(e,t,i=2){let r=e.bucket,s=this.buckets[r],o=this.index[r],[l,a,h]=this.dir>0?[0,s.length,1]:[s.length-1,-1,-1];
for(let c=l;c!=a;c+=h){let u=(c+o)%s.length,f=s[u];if((!t||t(f))&&!this.reused.has(f))return s.splice(u,1),u<o&&this.index[r]--,this.reused.set(f,i),f}return null}findWidget(e,t,i){let r=this.buckets[0];
if(r.length)for(let s=0,o=0;;s++){if(s==r.length){if(o)return null;o=1,s=0}let l=r[s];if(!this.reused.has(l)&&(o==0?l.widget.compare(e):l.widget.constructor==e.constructor&&e.updateDOM(l.dom,this.view,
l.widget)))return r.splice(s,1),s<this.index[0]&&this.index[0]--,l.widget==e&&l.length==t&&(l.flags&497)==i?(this.reused.set(l,1),l):(this.reused.set(l,2),new cn(l.dom,t,e,l.flags&-498|i))}}reuse(e){return this.
reused.set(e,1),e}maybeReuse(e,t=2){if(!this.reused.has(e))return this.reused.set(e,t),e.dom}clear(){for(let e=0;e<this.buckets.length;e++)this.buckets[e].length=this.index[e]=0}},Do=class{constructor(e,t,i,r,s){
this.view=e,this.decorations=r,this.disallowBlockEffectsFor=s,this.openWidget=!1,this.openMarks=0,this.cache=new Ro(e),this.text=new Oo(e.state.doc),this.builder=new Mo(this.cache,new zn(e,e.contentDOM),
Q.iter(i)),this.cache.reused.set(t,2),this.old=new To(t),this.reuseWalker={skip:(o,l,a)=>{if(this.cache.add(o),o.isComposite())return!1},enter:o=>this.cache.add(o),leave:()=>{},break:()=>{}}}run(e,t){
let i=t&&this.getCompositionContext(t.text);for(let r=0,s=0,o=0;;){let l=o<e.length?e[o++]:null,a=l?l.fromA:this.old.root.length;if(a>r){let h=a-r;this.cache.dir=-1,this.preserve(h,!o,!l),this.cache.dir=
1,r=a,s+=h}if(!l)break;t&&l.fromA<=t.range.fromA&&l.toA>=t.range.toA?(this.forward(l.fromA,t.range.fromA,t.range.fromA<t.range.toA?1:-1),this.emit(s,t.range.fromB),this.builder.flushBuffer(),this.cache.
clear(),this.builder.addComposition(t,i),this.text.skip(t.range.toB-t.range.fromB),this.forward(t.range.fromA,l.toA),this.emit(t.range.toB,l.toB)):(this.forward(l.fromA,l.toA),this.emit(s,l.toB)),s=l.
toB,r=l.toA}return this.builder.curLine&&this.builder.endLine(),this.builder.root}preserve(e,t,i){let r=mm(this.old),s=this.openMarks;this.old.advance(e,i?1:-1,{skip:(o,l,a)=>{if(o.isWidget())if(this.
openWidget)this.builder.continueWidget(a-l);else{let h=a>0||l<o.length?cn.of(o.widget,this.view,a-l,o.flags&496,this.cache.maybeReuse(o)):this.cache.reuse(o);h.flags&256?(h.flags&=-2,this.builder.addBlockWidget(
h)):(this.builder.ensureLine(null),this.builder.addInlineWidget(h,r,s),s=r.length)}else if(o.isText())this.builder.ensureLine(null),!l&&a==o.length&&!this.cache.reused.has(o)?this.builder.addText(o.text,
r,s,this.cache.reuse(o)):(this.cache.add(o),this.builder.addText(o.text.slice(l,a),r,s)),s=r.length;else if(o.isLine())o.flags&=-2,this.cache.reused.set(o,1),this.builder.addLine(o);else if(o instanceof
Un)this.cache.add(o);else if(o instanceof Le)this.builder.ensureLine(null),this.builder.addMark(o,r,s),this.cache.reused.set(o,1),s=r.length;else return!1;this.openWidget=!1},enter:o=>{o.isLine()?this.
builder.addLineStart(o.attrs,this.cache.maybeReuse(o)):(this.cache.add(o),o instanceof Le&&r.unshift(o.mark)),this.openWidget=!1},leave:o=>{o.isLine()?r.length&&(r.length=s=0):o instanceof Le&&(r.shift(),
s=Math.min(s,r.length))},break:()=>{this.builder.addBreak(),this.openWidget=!1}}),this.text.skip(e)}emit(e,t){let i=null,r=this.builder,s=-1,o=Q.spans(this.decorations,e,t,{point:(l,a,h,c,u,f)=>{if(h instanceof
hn){if(this.disallowBlockEffectsFor[f]){if(h.block)throw new RangeError("Block decorations may not be specified via plugins");if(a>this.view.state.doc.lineAt(l).to)throw new RangeError("Decorations th\
at replace line breaks may not be specified via plugins")}if(s=c.length,u>c.length)r.continueWidget(a-l);else{let d=h.widget||(h.block?$t.block:$t.inline),m=dm(h),g=this.cache.findWidget(d,a-l,m)||cn.
of(d,this.view,a-l,m);h.block?(h.startSide>0&&r.addLineStartIfNotCovered(i),r.addBlockWidget(g)):(r.ensureLine(i),r.addInlineWidget(g,c,u))}i=null}else i=pm(i,h);a>l&&this.text.skip(a-l)},span:(l,a,h,c)=>{
for(let u=l;u<a;){let f=this.text.next(Math.min(512,a-u));f==null?(r.addLineStartIfNotCovered(i),r.addBreak(),u++):(r.ensureLine(i),r.addText(f,h,u==l?c:h.length),u+=f.length),i=null}s=h.length}});s>-1&&
(this.openWidget=o>s),this.openWidget||r.addLineStartIfNotCovered(i),this.openMarks=o}forward(e,t,i=1){t-e<=10?this.old.advance(t-e,i,this.reuseWalker):(this.old.advance(5,-1,this.reuseWalker),this.old.
advance(t-e-10,-1),this.old.advance(5,i,this.reuseWalker))}getCompositionContext(e){let t=[],i=null;for(let r=e.parentNode;;r=r.parentNode){let s=ae.get(r);if(r==this.view.contentDOM)break;s instanceof
Le?t.push(s):s?.isLine()?i=s:s instanceof Dt||(r.nodeName=="DIV"&&!i?i=new qn(r,Gc):i||t.push(Le.of(new Ci({tagName:r.nodeName.toLowerCase(),attributes:Gp(r)}),r)))}return i?{line:i,marks:t}:null}};function qh(n,e){
let t=i=>{for(let r of i.children)if((e?r.isText():r.length)||t(r))return!0;return!1};return t(n)}function dm(n){let e=n.isReplace?(n.startSide<0?64:0)|(n.endSide>0?128:0):n.startSide>0?32:16;return n.
block&&(e|=256),e}var Gc={class:"cm-line"};function pm(n,e){let t=e.spec.attributes,i=e.spec.class;return!t&&!i||(n||(n={class:"cm-line"}),t&&Gr(t,n),i&&(n.class+=" "+i)),n}function mm(n){let e=[];for(let t=n.
parents.length;t>1;t--){let i=t==n.parents.length?n.tile:n.parents[t].tile;i instanceof Le&&e.push(i.mark)}return e}function ho(n){let e=ae.get(n);return e&&e.setDOM(n.cloneNode()),n}var $t=class extends xt{constructor(e){
super(),this.tag=e}eq(e){return e.tag==this.tag}toDOM(){return document.createElement(this.tag)}updateDOM(e){return e.nodeName.toLowerCase()==this.tag}get isHidden(){return!0}};$t.inline=new $t("span");
$t.block=new $t("div");var co=new class extends xt{toDOM(){return document.createElement("br")}get isHidden(){return!0}get editable(){return!0}},Hn=class extends xt{constructor(e){super(),this.height=
e}toDOM(){let e=document.createElement("div");return e.className="cm-gap",this.updateDOM(e),e}eq(e){return e.height==this.height}updateDOM(e){return e.style.height=this.height+"px",!0}get editable(){return!0}get estimatedHeight(){
return this.height}ignoreEvent(){return!1}},Nr=class{constructor(e){this.view=e,this.decorations=[],this.blockWrappers=[],this.dynamicDecorationMap=[!1],this.domChanged=null,this.hasComposition=null,this.
editContextFormatting=z.none,this.lastCompositionAfterCursor=!1,this.minWidth=0,this.minWidthFrom=0,this.minWidthTo=0,this.impreciseAnchor=null,this.impreciseHead=null,this.forceSelection=!1,this.lastUpdate=
Date.now(),this.updateDeco(),this.tile=new zn(e,e.contentDOM),this.updateInner([new rt(0,0,0,e.state.doc.length)],null)}update(e){var t;let i=e.changedRanges;this.minWidth>0&&i.length&&(i.every(({fromA:c,
toA:u})=>u<this.minWidthFrom||c>this.minWidthTo)?(this.minWidthFrom=e.changes.mapPos(this.minWidthFrom,1),this.minWidthTo=e.changes.mapPos(this.minWidthTo,1)):this.minWidth=this.minWidthFrom=this.minWidthTo=
0),this.updateEditContextFormatting(e);let r=-1;this.view.inputState.composing>=0&&!this.view.observer.editContext&&(!((t=this.domChanged)===null||t===void 0)&&t.newSel?r=this.domChanged.newSel.head:!Sm(
e.changes,this.hasComposition)&&!e.selectionSet&&(r=e.state.selection.main.head));let s=r>-1?vm(this.view,e.changes,r):null;if(this.domChanged=null,this.hasComposition){let{from:c,to:u}=this.hasComposition;
i=new rt(c,u,e.changes.mapPos(c,-1),e.changes.mapPos(u,1)).addToSet(i.slice())}this.hasComposition=s?{from:s.range.fromB,to:s.range.toB}:null,(M.ie||M.chrome)&&!s&&e&&e.state.doc.lines!=e.startState.doc.
lines&&(this.forceSelection=!0);let o=this.decorations,l=this.blockWrappers;this.updateDeco();let a=bm(o,this.decorations,e.changes);a.length&&(i=rt.extendWithRanges(i,a));let h=xm(l,this.blockWrappers,
e.changes);return h.length&&(i=rt.extendWithRanges(i,h)),s&&!i.some(c=>c.fromA<=s.range.fromA&&c.toA>=s.range.toA)&&(i=s.range.addToSet(i.slice())),this.tile.flags&2&&i.length==0?!1:(this.updateInner(
i,s),e.transactions.length&&(this.lastUpdate=Date.now()),!0)}updateInner(e,t){this.view.viewState.setMustMeasure();let{observer:i}=this.view;i.ignore(()=>{if(t||e.length){let o=this.tile,l=new Do(this.
view,o,this.blockWrappers,this.decorations,this.dynamicDecorationMap);t&&ae.get(t.text)&&l.cache.reused.set(ae.get(t.text),2),this.tile=l.run(e,t),Po(o,l.cache.reused)}this.tile.dom.style.height=this.
view.viewState.contentHeight/this.view.scaleY+"px",this.tile.dom.style.flexBasis=this.minWidth?this.minWidth+"px":"";let s=M.chrome||M.ios?{node:i.selectionRange.focusNode,written:!1}:void 0;this.tile.
sync(s),s&&(s.written||i.selectionRange.focusNode!=s.node||!this.tile.dom.contains(s.node))&&(this.forceSelection=!0),this.tile.dom.style.height=""});let r=[];if(this.view.viewport.from||this.view.viewport.
to<this.view.state.doc.length)for(let s of this.tile.children)s.isWidget()&&s.widget instanceof Hn&&r.push(s.dom);i.updateGaps(r)}updateEditContextFormatting(e){this.editContextFormatting=this.editContextFormatting.
map(e.changes);for(let t of e.transactions)for(let i of t.effects)i.is(Hc)&&(this.editContextFormatting=i.value)}updateSelection(e=!1,t=!1){let{view:i}=this;(e||!i.observer.selectionRange.focusNode)&&
i.observer.readSelectionRange();let{dom:r}=this.tile,s=i.root.activeElement,o=s==r,l=!o&&!(i.state.facet(Rt)||r.tabIndex>-1)&&gi(r,i.observer.selectionRange)&&!(s&&r.contains(s));if(!(o||t||l))return;
if(i.inputState.androidSelection>-1){i.inputState.androidSelectionNeedsFlush=!0;return}let a=this.forceSelection;this.forceSelection=!1;let h=i.state.selection.main,c,u;if(h.empty?u=c=this.inlineDOMNearPos(
h.anchor,h.assoc||1):(u=this.inlineDOMNearPos(h.head,h.head==h.from?1:-1),c=this.inlineDOMNearPos(h.anchor,h.anchor==h.from?1:-1)),M.gecko&&h.empty&&!this.hasComposition&&gm(c)){let d=document.createTextNode(
"");i.observer.ignore(()=>c.node.insertBefore(d,c.node.childNodes[c.offset]||null)),c=u=new bt(d,0),a=!0}let f=i.observer.selectionRange;(a||!f.focusNode||(!yi(c.node,c.offset,f.anchorNode,f.anchorOffset)||
!yi(u.node,u.offset,f.focusNode,f.focusOffset))&&!this.suppressWidgetCursorChange(f,h))&&(i.observer.ignore(()=>{M.android&&M.chrome&&r.contains(f.focusNode)&&km(f.focusNode,r)&&(r.blur(),r.focus({preventScroll:!0}));
let d=Ai(i.root);if(d)if(h.empty){if(M.gecko){let m=ym(c.node,c.offset);if(m&&m!=3){let g=(m==1?Ec:Ac)(c.node,c.offset);g&&(c=new bt(g.node,g.offset))}}d.collapse(c.node,c.offset),h.bidiLevel!=null&&d.
caretBidiLevel!==void 0&&(d.caretBidiLevel=h.bidiLevel)}else if(d.extend){d.collapse(c.node,c.offset);try{d.extend(u.node,u.offset)}catch{}}else{let m=document.createRange();h.anchor>h.head&&([c,u]=[u,
c]),m.setEnd(u.node,u.offset),m.setStart(c.node,c.offset),d.removeAllRanges(),d.addRange(m)}l&&i.root.activeElement==r&&(r.blur(),s&&s.focus())}),i.observer.setSelectionRange(c,u)),this.impreciseAnchor=
c.precise?null:new bt(f.anchorNode,f.anchorOffset),this.impreciseHead=u.precise?null:new bt(f.focusNode,f.focusOffset)}suppressWidgetCursorChange(e,t){return this.hasComposition&&t.empty&&yi(e.focusNode,
e.focusOffset,e.anchorNode,e.anchorOffset)&&this.posFromDOM(e.focusNode,e.focusOffset)==t.head}enforceCursorAssoc(){if(this.hasComposition)return;let{view:e}=this,t=e.state.selection.main,i=Ai(e.root),
{anchorNode:r,anchorOffset:s}=e.observer.selectionRange;if(!i||!t.empty||!t.assoc||!i.modify)return;let o=this.lineAt(t.head,t.assoc);if(!o)return;let l=o.posAtStart;if(t.head==l||t.head==l+o.length)return;
let a=this.coordsAt(t.head,-1),h=this.coordsAt(t.head,1);if(!a||!h||a.bottom>h.top)return;let c=this.domAtPos(t.head+t.assoc,t.assoc);i.collapse(c.node,c.offset),i.modify("move",t.assoc<0?"forward":"b\
ackward","lineboundary"),e.observer.readSelectionRange();let u=e.observer.selectionRange;e.docView.posFromDOM(u.anchorNode,u.anchorOffset)!=t.from&&i.collapse(r,s)}posFromDOM(e,t){let i=this.tile.nearest(
e);if(!i)return this.tile.dom.compareDocumentPosition(e)&2?0:this.view.state.doc.length;let r=i.posAtStart;if(i.isComposite()){let s;if(e==i.dom)s=i.dom.childNodes[t];else{let o=Pt(e)==0?0:t==0?-1:1;for(;;){
let l=e.parentNode;if(l==i.dom)break;o==0&&l.firstChild!=l.lastChild&&(e==l.firstChild?o=-1:o=1),e=l}o<0?s=e:s=e.nextSibling}if(s==i.dom.firstChild)return r;for(;s&&!ae.get(s);)s=s.nextSibling;if(!s)return r+
i.length;for(let o=0,l=r;;o++){let a=i.children[o];if(a.dom==s)return l;l+=a.length+a.breakAfter}}else return i.isText()?e==i.dom?r+t:r+(t?i.length:0):r}domAtPos(e,t){let{tile:i,offset:r}=this.tile.resolveBlock(
e,t);return i.isWidget()?i.domPosFor(r,t):i.domIn(r,t)}inlineDOMNearPos(e,t){let i,r=-1,s=!1,o,l=-1,a=!1;return this.tile.blockTiles((h,c)=>{if(h.isWidget()){if(h.flags&32&&c>=e)return!0;h.flags&16&&(s=
!0)}else{let u=c+h.length;if(c<=e&&(i=h,r=e-c,s=u<e),u>=e&&!o&&(o=h,l=e-c,a=c>e),c>e&&o)return!0}}),!i&&!o?this.domAtPos(e,t):(s&&o?i=null:a&&i&&(o=null),i&&t<0||!o?i.domIn(r,t):o.domIn(l,t))}coordsAt(e,t,i){
let{tile:r,offset:s}=this.tile.resolveBlock(e,t);return r.isWidget()?r.widget instanceof Hn?null:r.coordsInWidget(s,t,!0):r.coordsIn(s,t,i)}lineAt(e,t){let{tile:i}=this.tile.resolveBlock(e,t);return i.
isLine()?i:null}coordsForChar(e){let{tile:t,offset:i}=this.tile.resolveBlock(e,1);if(!t.isLine())return null;function r(s,o){if(s.isComposite())for(let l of s.children){if(l.length>=o){let a=r(l,o);if(a)
return a}if(o-=l.length,o<0)break}else if(s.isText()&&o<s.length){let l=ye(s.text,o);if(l==o)return null;let a=_i(s.dom,o,l).getClientRects();for(let h=0;h<a.length;h++){let c=a[h];if(h==a.length-1||c.
top<c.bottom&&c.left<c.right)return c}}return null}return r(t,i)}measureVisibleLineHeights(e){let t=[],{from:i,to:r}=e,s=this.view.contentDOM.clientWidth,o=s>Math.max(this.view.scrollDOM.clientWidth,this.
minWidth)+1,l=-1,a=this.view.textDirection==ie.LTR,h=0,c=(u,f,d)=>{for(let m=0;m<u.children.length&&!(f>r);m++){let g=u.children[m],v=f+g.length,y=g.dom.getBoundingClientRect(),{height:b}=y;if(d&&!m&&
(h+=y.top-d.top),g instanceof Dt)v>i&&c(g,f,y);else if(f>=i&&(h>0&&t.push(-h),t.push(b+h),h=0,o)){let w=g.dom.lastChild,x=w?vi(w):[];if(x.length){let S=x[x.length-1],k=a?S.right-y.left:y.right-S.left;
k>l&&(l=k,this.minWidth=s,this.minWidthFrom=f,this.minWidthTo=v)}}d&&m==u.children.length-1&&(h+=d.bottom-y.bottom),f=v+g.breakAfter}};return c(this.tile,0,null),t}textDirectionAt(e){let{tile:t}=this.
tile.resolveBlock(e,1);return getComputedStyle(t.dom).direction=="rtl"?ie.RTL:ie.LTR}measureTextSize(){let e=this.tile.blockTiles(o=>{if(o.isLine()&&o.children.length&&o.length<=20){let l=0,a;for(let h of o.
children){if(!h.isText()||/[^ -~]/.test(h.text))return;let c=vi(h.dom);if(c.length!=1)return;l+=c[0].width,a=c[0].height}if(l)return{lineHeight:o.dom.getBoundingClientRect().height,charWidth:l/o.length,
textHeight:a}}});if(e)return e;let t=document.createElement("div"),i,r,s;return t.className="cm-line",t.style.width="99999px",t.style.position="absolute",t.textContent="abc def ghi jkl mno pqr stu",this.
view.observer.ignore(()=>{this.tile.dom.appendChild(t);let o=vi(t.firstChild)[0];i=t.getBoundingClientRect().height,r=o&&o.width?o.width/27:7,s=o&&o.height?o.height:i,t.remove()}),{lineHeight:i,charWidth:r,
textHeight:s}}computeBlockGapDeco(){let e=[],t=this.view.viewState;for(let i=0,r=0;;r++){let s=r==t.viewports.length?null:t.viewports[r],o=s?s.from-1:this.view.state.doc.length;if(o>i){let l=(t.lineBlockAt(
o).bottom-t.lineBlockAt(i).top)/this.view.scaleY;e.push(z.replace({widget:new Hn(l),block:!0,inclusive:!0,isBlockGap:!0}).range(i,o))}if(!s)break;i=s.to+1}return z.set(e)}updateDeco(){let e=1,t=this.view.
state.facet(Kr).map(s=>(this.dynamicDecorationMap[e++]=typeof s=="function")?s(this.view):s),i=!1,r=this.view.state.facet(pl).map((s,o)=>{let l=typeof s=="function";return l&&(i=!0),l?s(this.view):s});
for(r.length&&(this.dynamicDecorationMap[e++]=i,t.push(Q.join(r))),this.decorations=[this.editContextFormatting,...t,this.computeBlockGapDeco(),this.view.viewState.lineGapDeco];e<this.decorations.length;)
this.dynamicDecorationMap[e++]=!1;this.blockWrappers=this.view.state.facet(jc).map(s=>typeof s=="function"?s(this.view):s)}scrollIntoView(e){if(e.isSnapshot){let l=this.view.viewState.lineBlockAt(e.range.
head);this.view.scrollDOM.scrollTop=l.top-e.yMargin,this.view.scrollDOM.scrollLeft=e.xMargin;return}for(let l of this.view.state.facet(Vc))try{if(l(this.view,e.range,e))return!0}catch(a){$e(this.view.
state,a,"scroll handler")}let{range:t}=e,i=this.coordsAt(t.head,t.assoc||(t.head>t.anchor?-1:1)),r;if(!i)return;!t.empty&&(r=this.coordsAt(t.anchor,t.anchor>t.head?-1:1))&&(i={left:Math.min(i.left,r.left),
top:Math.min(i.top,r.top),right:Math.max(i.right,r.right),bottom:Math.max(i.bottom,r.bottom)});let{offsetWidth:s,offsetHeight:o}=this.view.scrollDOM;if(Xp(this.view.scrollDOM,i,ml(this.view),t.head<t.
anchor?-1:1,e.x,e.y,Math.max(Math.min(e.xMargin,s),-s),Math.max(Math.min(e.yMargin,o),-o),this.view.textDirection==ie.LTR),window.visualViewport&&window.innerHeight-window.visualViewport.height>1&&(i.
top>window.visualViewport.offsetTop+window.visualViewport.height||i.bottom<window.visualViewport.offsetTop)){let l=this.view.docView.lineAt(t.head,1);if(l){let a=xc(l.dom);l.dom.scrollIntoView({block:"\
nearest"}),kc(a,!1)}}}lineHasWidget(e){let t=i=>i.isWidget()||i.children.some(t);return t(this.tile.resolveBlock(e,1).tile)}destroy(){Po(this.tile)}};function Po(n,e){let t=e?.get(n);if(t!=1){t==null&&
n.destroy();for(let i of n.children)Po(i,e)}}function gm(n){return we(n.node)&&n.node.firstChild&&(n.offset==0||n.node.childNodes[n.offset-1].contentEditable=="false")&&(n.offset==n.node.childNodes.length||
n.node.childNodes[n.offset].contentEditable=="false")}function Kc(n,e){let t=n.observer.selectionRange;if(!t.focusNode)return null;let i=Ec(t.focusNode,t.focusOffset),r=Ac(t.focusNode,t.focusOffset),s=i||
r;if(r&&i&&r.node!=i.node){let l=ae.get(r.node);if(!l||l.isText()&&l.text!=r.node.nodeValue)s=r;else if(n.docView.lastCompositionAfterCursor){let a=ae.get(i.node);!a||a.isText()&&a.text!=i.node.nodeValue||
(s=r)}}if(n.docView.lastCompositionAfterCursor=s!=i,!s)return null;let o=e-s.offset;return{from:o,to:o+s.node.nodeValue.length,node:s.node}}function vm(n,e,t){let i=Kc(n,t);if(!i)return null;let{node:r,
from:s,to:o}=i,l=r.nodeValue;if(/[\n\r]/.test(l)||n.state.doc.sliceString(i.from,i.to)!=l)return null;let a=e.invertedDesc;return{range:new rt(a.mapPos(s),a.mapPos(o),s,o),text:r}}function ym(n,e){return we(
n)?(e&&n.childNodes[e-1].contentEditable=="false"?1:0)|(e<n.childNodes.length&&n.childNodes[e].contentEditable=="false"?2:0):0}var wm=class{constructor(){this.changes=[]}compareRange(e,t){In(e,t,this.
changes)}comparePoint(e,t){In(e,t,this.changes)}boundChange(e){In(e,e,this.changes)}};function bm(n,e,t){let i=new wm;return Q.compare(n,e,t,i),i.changes}var No=class{constructor(){this.changes=[]}compareRange(e,t){
In(e,t,this.changes)}comparePoint(){}boundChange(e){In(e,e,this.changes)}};function xm(n,e,t){let i=new No;return Q.compare(n,e,t,i),i.changes}function km(n,e){for(let t=n;t&&t!=e;t=t.assignedSlot||t.
parentNode)if(we(t)&&t.contentEditable=="false")return!0;return!1}function Sm(n,e){let t=!1;return e&&n.iterChangedRanges((i,r)=>{i<e.to&&r>e.from&&(t=!0)}),t}function Cm(n,e,t=1){let i=n.charCategorizer(
e),r=n.doc.lineAt(e),s=e-r.from;if(r.length==0)return A.cursor(e);s==0?t=1:s==r.length&&(t=-1);let o=s,l=s;t<0?o=ye(r.text,s,!1):l=ye(r.text,s);let a=i(r.text.slice(o,l));for(;o>0;){let h=ye(r.text,o,
!1);if(i(r.text.slice(h,o))!=a)break;o=h}for(;l<r.length;){let h=ye(r.text,l);if(i(r.text.slice(l,h))!=a)break;l=h}return A.undirectionalRange(o+r.from,l+r.from)}function Em(n,e,t,i,r){let s=Math.round(
(i-e.left)*n.defaultCharacterWidth);if(n.lineWrapping&&t.height>n.defaultLineHeight*1.5){let l=n.viewState.heightOracle.textHeight,a=Math.floor((r-t.top-(n.defaultLineHeight-l)*.5)/l);s+=a*n.viewState.
heightOracle.lineLength}let o=n.state.sliceDoc(t.from,t.to);return t.from+Oh(o,s,n.state.tabSize)}function Am(n,e,t){let i=n.lineBlockAt(e);if(Array.isArray(i.type)){let r;for(let s of i.type){if(s.from>
e)break;if(!(s.to<e)){if(s.from<e&&s.to>e)return s;(!r||s.type==Be.Text&&(r.type!=s.type||(t<0?s.from<e:s.to>e)))&&(r=s)}}return r||i}return i}function Tm(n,e,t,i){let r=Am(n,e.head,e.assoc||-1),s=!i||
r.type!=Be.Text||!(n.lineWrapping||r.widgetLineBreaks)?null:n.coordsAtPos(e.assoc<0&&e.head>r.from?e.head-1:e.head);if(s){let o=n.dom.getBoundingClientRect(),l=n.textDirectionAt(r.from),a=n.posAndSideAtCoords(
{x:t==(l==ie.LTR)?o.right-1:o.left+1,y:(s.top+s.bottom)/2});if(a)return A.cursor(a.pos,a.assoc)}return A.cursor(t?r.to:r.from,t?1:-1)}function Uh(n,e,t,i){let r=n.state.doc.lineAt(e.head),s=n.bidiSpans(
r),o=n.textDirectionAt(r.from);for(let l=e,a=null;;){let h=om(r,s,o,l,t),c=Rc;if(!h){if(r.number==(t?n.state.doc.lines:1))return l;c=`
`,r=n.state.doc.line(r.number+(t?1:-1)),s=n.bidiSpans(r),h=t?A.cursor(r.from,-1):A.cursor(r.to,1)}if(a){if(!a(c))return l}else{if(!i)return h;a=i(c)}l=h}}function _m(n,e,t){let i=n.state.charCategorizer(
e),r=i(t);return s=>{let o=i(s);return r==nt.Space&&(r=o),r==o}}function Mm(n,e,t,i){let r=e.head,s=t?1:-1;if(r==(t?n.state.doc.length:0))return A.cursor(r,e.assoc);let o=e.goalColumn,l,a=n.contentDOM.
getBoundingClientRect(),h=n.coordsAtPos(r,e.assoc||((e.empty?t:e.head==e.from)?1:-1)),c=n.documentTop;if(h)o==null&&(o=h.left-a.left),l=s<0?h.top:h.bottom;else{let m=n.viewState.lineBlockAt(r);o==null&&
(o=Math.min(a.right-a.left,n.defaultCharacterWidth*(r-m.from))),l=(s<0?m.top:m.bottom)+c}let u=a.left+o,f=n.viewState.heightOracle.textHeight>>1,d=i??f;for(let m=0;;m+=f){let g=l+(d+m)*s,v=Lo(n,{x:u,y:g},
!1,s);if(t?g>a.bottom:g<a.top)return A.cursor(v.pos,v.assoc);let y=n.coordsAtPos(v.pos,v.assoc),b=y?(y.top+y.bottom)/2:0;if(!y||(t?b>l:b<l))return A.cursor(v.pos,v.assoc,void 0,o)}}function xi(n,e,t){
for(;;){let i=0;for(let r of n)r.between(e-1,e+1,(s,o,l)=>{if(e>s&&e<o){let a=i||t||(e-s<o-e?-1:1);e=a<0?s:o,i=a}});if(!i)return e}}function Yc(n,e){let t=null;for(let i=0;i<e.ranges.length;i++){let r=e.
ranges[i],s=null;if(r.empty){let o=xi(n,r.from,0);o!=r.from&&(s=A.cursor(o,-1))}else{let o=xi(n,r.from,-1),l=xi(n,r.to,1);(o!=r.from||l!=r.to)&&(r.undirectional?s=A.undirectionalRange(r.from,r.to):s=A.
range(r.from==r.anchor?o:l,r.from==r.head?o:l))}s&&(t||(t=e.ranges.slice()),t[i]=s)}return t?A.create(t,e.mainIndex):e}function uo(n,e,t){let i=xi(n.state.facet(Mi).map(r=>r(n)),t.from,e.head>t.from?-1:
1);return i==t.from?t:A.cursor(i,i<t.from?1:-1)}var Je=class{constructor(e,t){this.pos=e,this.assoc=t}};function Lo(n,e,t,i){let r=n.contentDOM.getBoundingClientRect(),s=r.top+n.viewState.paddingTop,{
x:o,y:l}=e,a=l-s,h;for(;;){if(a<0)return new Je(0,1);if(a>n.viewState.docHeight)return new Je(n.state.doc.length,-1);if(h=n.elementAtHeight(a),i==null)break;if(h.type==Be.Text){if(i<0?h.to<n.viewport.
from:h.from>n.viewport.to)break;let f=n.docView.coordsAt(i<0?h.from:h.to,i>0?-1:1);if(f&&(i<0?f.top<=a+s:f.bottom>=a+s))break}let u=n.viewState.heightOracle.textHeight/2;a=i>0?h.bottom+u:h.top-u}if(n.
viewport.from>=h.to||n.viewport.to<=h.from){if(t)return null;if(h.type==Be.Text){let u=Em(n,r,h,o,l);return new Je(u,u==h.from?1:-1)}}if(h.type!=Be.Text)return a<(h.top+h.bottom)/2?new Je(h.from,1):new Je(
h.to,-1);let c=n.docView.lineAt(h.from,2);return(!c||c.length!=h.length)&&(c=n.docView.lineAt(h.from,-2)),new Bo(n,o,l,n.textDirectionAt(h.from)).scanTile(c,h.from)}var Bo=class{constructor(e,t,i,r){this.
view=e,this.x=t,this.y=i,this.baseDir=r,this.line=null,this.spans=null}bidiSpansAt(e){return(!this.line||this.line.from>e||this.line.to<e)&&(this.line=this.view.state.doc.lineAt(e),this.spans=this.view.
bidiSpans(this.line)),this}baseDirAt(e,t){let{line:i,spans:r}=this.bidiSpansAt(e);return r[Qe.find(r,e-i.from,-1,t)].level==this.baseDir}dirAt(e,t){let{line:i,spans:r}=this.bidiSpansAt(e);return r[Qe.
find(r,e-i.from,-1,t)].dir}bidiIn(e,t){let{spans:i,line:r}=this.bidiSpansAt(e);return i.length>1||i.length&&(i[0].level!=this.baseDir||i[0].to+r.from<t)}scan(e,t,i=!1){let r=0,s=e.length-1,o=new Set,l=this.
bidiIn(e[0],e[s]),a,h,c=-1,u=1e9,f;e:for(;r<s;){let m=s-r,g=r+s>>1;t:if(o.has(g)){for(let b=1;b<m;b++){let w=g+b;if(w>=s&&(w-=m),!o.has(w)){g=w;break t}}break e}o.add(g);let v=t(g),y=0;if(v)for(let b=0;b<
v.length;b++){let w=v[b];if(!(w.width==0&&v.length>1))if(w.bottom<this.y)(!a||a.bottom<w.bottom)&&(a=w),y=1;else if(w.top>this.y)(!h||h.top>w.top)&&(h=w),y=-1;else{let x=w.left>this.x?this.x-w.left:w.
right<this.x?this.x-w.right:0,S=Math.abs(x);S<u&&(c=g,u=S,f=w),x&&(y=x<0==(this.baseDir==ie.LTR)?-1:1)}}y==-1&&(!l||this.baseDirAt(e[g],1))?s=g:y==1&&(!l||this.baseDirAt(e[g+1],-1))&&(r=g+1)}if(!f){if(!h&&
!a)return{i:0,after:!1};let m=a&&(!h||this.y-a.bottom<h.top-this.y)?a:h;return this.y=(m.top+m.bottom)/2,this.scan(e,t,!0)}if(u&&!i){let{top:m,bottom:g}=f;if(a&&a.bottom>(m+m+g)/3)return this.y=a.bottom-
1,this.scan(e,t,!0);if(h&&h.top<(m+g+g)/3)return this.y=h.top+1,this.scan(e,t,!0)}let d=(l?this.dirAt(e[c],1):this.baseDir)==ie.LTR;return{i:c,after:this.x>(f.left+f.right)/2==d}}scanText(e,t){let i=[];
for(let s=0;s<e.length;s=ye(e.text,s))i.push(t+s);i.push(t+e.length);let r=this.scan(i,s=>{let o=i[s]-t,l=i[s+1]-t;return _i(e.dom,o,l).getClientRects()});return r.after?new Je(i[r.i+1],-1):new Je(i[r.
i],1)}scanTile(e,t){if(!e.length)return new Je(t,1);if(e.children.length==1){let l=e.children[0];if(l.isText())return this.scanText(l,t);if(l.isComposite())return this.scanTile(l,t)}let i=[t];for(let l=0,
a=t;l<e.children.length;l++)i.push(a+=e.children[l].length);let r=this.scan(i,l=>{let a=e.children[l];return a.flags&48?null:(we(a.dom)?a.dom:_i(a.dom,0,a.length)).getClientRects()}),s=e.children[r.i],
o=i[r.i];return s.isText()?this.scanText(s,o):s.isComposite()?this.scanTile(s,o):r.after?new Je(i[r.i+1],-1):new Je(o,1)}},Dn="\uFFFF",Io=class{constructor(e,t){this.points=e,this.text="",this.afterBreak=
!0,this.lineSeparator=t.state.facet(oe.lineSeparator)}append(e){this.text+=e,e.length&&(this.afterBreak=!1)}lineBreak(){this.text+=Dn,this.afterBreak=!0}readRange(e,t,i){for(let r=e;r;)if(t){let s=r.nextSibling;
if(s){if(s==i)break;r=s,t=!1}else{r=r.parentNode;let o=ae.get(r);if(o&&!o.parent)break;this.findPointAtEnd(r),(o?o.breakAfter:Fn(r))&&!Gh(r,i)&&this.lineBreak()}}else{this.findPointBefore(r);let s=ae.
get(r),o=s&&s.overrideDOMText;if(o!=null){this.findPointInside(r,o.length);for(let l=o.iter();!l.next().done;)l.lineBreak?this.lineBreak():this.append(l.value)}else if(Wn(r))this.readTextNode(r);else if(r.
nodeName=="BR")r.nextSibling&&this.lineBreak();else if(we(r)){(s?s.isBlock():Fn(r))&&!this.afterBreak&&this.lineBreak();let l=r.firstChild;if(l){if(l==i)break;r=l;continue}else(s?s.breakAfter:Fn(r)&&!Gh(
r,i))&&this.lineBreak()}t=!0}return this}readTextNode(e){let t=e.nodeValue;for(let i of this.points)i.node==e&&(i.pos=this.text.length+Math.min(i.offset,t.length));for(let i=0,r=this.lineSeparator?null:
/\r\n?|\n/g;;){let s=-1,o=1,l;if(this.lineSeparator?(s=t.indexOf(this.lineSeparator,i),o=this.lineSeparator.length):(l=r.exec(t))&&(s=l.index,o=l[0].length),this.append(t.slice(i,s<0?t.length:s)),s<0)
break;if(this.lineBreak(),o>1)for(let a of this.points)a.node==e&&a.pos>this.text.length&&(a.pos-=o-1);i=s+o}}findPointBefore(e){let t=e.parentNode;for(let i of this.points)i.node==t&&t.childNodes[i.offset]==
e&&(i.pos=this.text.length)}findPointAtEnd(e){for(let t of this.points)t.node==e&&t.offset==e.childNodes.length&&(t.pos=this.text.length)}findPointInside(e,t){for(let i of this.points)(Wn(e)?i.node==e:
e.contains(i.node))&&(i.pos=this.text.length+(Om(e,i.node,i.offset)?t:0))}};function Om(n,e,t){for(;;){if(!e||t<Pt(e))return!1;if(e==n)return!0;t=jt(e)+1,e=e.parentNode}}function Gh(n,e){let t;for(let i=n.
nextSibling;i&&n!=e;i=i.nextSibling){let r=ae.get(n);if(!r?.isWidget())return!1;r&&(t||(t=[])).push(r)}if(t)for(let i of t){let r=i.overrideDOMText;if(r?.length)return!1}return!0}var Lr=class{constructor(e,t){
this.node=e,this.offset=t,this.pos=-1}},Fo=class{constructor(e,t,i,r){this.typeOver=r,this.bounds=null,this.text="",this.domChanged=t>-1;let{impreciseHead:s,impreciseAnchor:o}=e.docView,l=e.state.selection;
if(e.state.readOnly&&t>-1)this.newSel=null;else if(t>-1&&(this.bounds=Rm(e.docView.tile,t,i))){let a=s||o?[]:Pm(e),h=new Io(a,e);this.bounds.startDOM?h.readRange(this.bounds.startDOM,!0,this.bounds.endDOM):
e.contentDOM.firstChild&&h.readRange(e.contentDOM.firstChild,!1,this.bounds.endDOM),this.text=h.text,this.newSel=Nm(a,this.bounds.from)}else{let a=e.observer.selectionRange,h=s&&s.node==a.focusNode&&s.
offset==a.focusOffset||!xo(e.contentDOM,a.focusNode)?l.main.head:e.docView.posFromDOM(a.focusNode,a.focusOffset),c=o&&o.node==a.anchorNode&&o.offset==a.anchorOffset||!xo(e.contentDOM,a.anchorNode)?l.main.
anchor:e.docView.posFromDOM(a.anchorNode,a.anchorOffset),u=e.viewport;if((M.ios||M.chrome)&&h!=c&&Math.min(h,c)<=l.main.from&&Math.max(h,c)>=l.main.to&&(u.from>0||u.to<e.state.doc.length)){let f=Math.
min(h,c),d=Math.max(h,c),m=u.from-f,g=u.to-d;(m==0||m==1||f==0)&&(g==0||g==-1||d==e.state.doc.length)&&(h=0,c=e.state.doc.length)}if(e.inputState.composing>-1&&l.ranges.length>1)this.newSel=l.replaceRange(
A.range(c,h));else if(e.lineWrapping&&c==h&&!(l.main.empty&&l.main.head==h)&&e.inputState.lastTouchTime>Date.now()-100){let f=e.coordsAtPos(h,-1),d=0;f&&(d=e.inputState.lastTouchY<=f.bottom?-1:1),this.
newSel=A.create([A.cursor(h,d)])}else this.newSel=A.single(c,h)}}};function Rm(n,e,t){let i=null,r=null,s=(o,l)=>{for(let a=0;a<o.children.length&&!r;a++){let h=o.children[a],c=l+h.length;h.dom.parentNode==
o.dom&&(c<e?i=h:l>t?r=h:(l<e||c>t)&&s(h,l)),l=c+h.breakAfter}};return s(n,0),{from:i?i.posAtEnd+i.breakAfter:0,to:r?r.posAtStart:n.length,startDOM:i?i.dom:null,endDOM:r?r.dom:null}}function Xc(n,e){let t,
{newSel:i}=e,{state:r}=n,s=r.selection.main,o=n.inputState.lastKeyTime>Date.now()-100?n.inputState.lastKeyCode:-1;if(e.bounds){let{from:l,to:a}=e.bounds,h=s.from,c=null;(o===8||M.android&&e.text.length<
a-l)&&(h=s.to,c="end");let u=r.doc.sliceString(l,a,Dn),f,d;!s.empty&&s.from>=l&&s.to<=a&&(e.typeOver||u!=e.text)&&u.slice(0,s.from-l)==e.text.slice(0,s.from-l)&&u.slice(s.to-l)==e.text.slice(f=e.text.
length-(u.length-(s.to-l)))?t={from:s.from,to:s.to,insert:q.of(e.text.slice(s.from-l,f).split(Dn))}:(d=Jc(u,e.text,h-l,c))&&(M.chrome&&o==13&&d.toB==d.from+2&&e.text.slice(d.from,d.toB)==Dn+Dn&&d.toB--,
t={from:l+d.from,to:l+d.toA,insert:q.of(e.text.slice(d.from,d.toB).split(Dn))})}else i&&(!n.hasFocus&&r.facet(Rt)||Vo(i,s))&&(i=null);if(!t&&!i)return!1;if((M.mac||M.android)&&t&&t.from==t.to&&t.from==
s.head-1&&/^\. ?$/.test(t.insert.toString())&&n.contentDOM.getAttribute("autocorrect")=="off"?(i&&t.insert.length==2&&(i=A.single(i.main.anchor-1,i.main.head-1)),t={from:t.from,to:t.to,insert:q.of([t.
insert.toString().replace("."," ")])}):r.doc.lineAt(s.from).to<s.to&&n.docView.lineHasWidget(s.to)&&n.inputState.insertingTextAt>Date.now()-50?t={from:s.from,to:s.to,insert:r.toText(n.inputState.insertingText)}:
M.chrome&&t&&t.from==t.to&&t.from==s.head&&t.insert.toString()==`
 `&&n.lineWrapping&&(i&&(i=A.single(i.main.anchor-1,i.main.head-1)),t={from:s.from,to:s.to,insert:q.of([" "])}),t)return gl(n,t,i,o);if(i&&!Vo(i,s)){let l=!1,a="select";return n.inputState.lastSelectionTime>
Date.now()-50&&(n.inputState.lastSelectionOrigin=="select"&&(l=!0),a=n.inputState.lastSelectionOrigin,a=="select.pointer"&&(i=Yc(r.facet(Mi).map(h=>h(n)),i))),n.dispatch({selection:i,scrollIntoView:l,
userEvent:a}),!0}else return!1}function gl(n,e,t,i=-1){if(M.ios&&n.inputState.flushIOSKey(e))return!0;let r=n.state.selection.main;if(M.android&&(e.to==r.to&&(e.from==r.from||e.from==r.from-1&&n.state.
sliceDoc(e.from,r.from)==" ")&&e.insert.length==1&&e.insert.lines==2&&Vn(n.contentDOM,"Enter",13)||(e.from==r.from-1&&e.to==r.to&&e.insert.length==0||i==8&&e.insert.length<e.to-e.from&&e.to>r.head)&&Vn(
n.contentDOM,"Backspace",8)||e.from==r.from&&e.to==r.to+1&&e.insert.length==0&&Vn(n.contentDOM,"Delete",46)))return!0;let s=e.insert.toString();n.inputState.composing>=0&&n.inputState.composing++;let o,
l=()=>o||(o=Dm(n,e,t));return n.state.facet(Bc).some(a=>a(n,e.from,e.to,s,l))||n.dispatch(l()),!0}function Dm(n,e,t){let i,r=n.state,s=r.selection.main,o=-1;if(e.from==e.to&&e.from<s.from||e.from>s.to){
let a=e.from<s.from?-1:1,h=a<0?s.from:s.to,c=xi(r.facet(Mi).map(u=>u(n)),h,a);e.from==c&&(o=c)}if(o>-1)i={changes:e,selection:A.cursor(e.from+e.insert.length,-1)};else if(e.from>=s.from&&e.to<=s.to&&e.
to-e.from>=(s.to-s.from)/3&&(!t||t.main.empty&&t.main.from==e.from+e.insert.length)&&n.inputState.composing<0){let a=s.from<e.from?r.sliceDoc(s.from,e.from):"",h=s.to>e.to?r.sliceDoc(e.to,s.to):"";i=r.
replaceSelection(n.state.toText(a+e.insert.sliceString(0,void 0,n.state.lineBreak)+h))}else{let a=r.changes(e),h=t&&t.main.to<=a.newLength?t.main:void 0;if(r.selection.ranges.length>1&&(n.inputState.composing>=
0||n.inputState.compositionPendingChange)&&e.to<=s.to+10&&e.to>=s.to-10){let c=n.state.sliceDoc(e.from,e.to),u,f=t&&Kc(n,t.main.head);if(f){let m=e.insert.length-(e.to-e.from);u={from:f.from,to:f.to-m}}else
u=n.state.doc.lineAt(s.head);let d=s.to-e.to;i=r.changeByRange(m=>{if(m.from==s.from&&m.to==s.to)return{changes:a,range:h||m.map(a)};let g=m.to-d,v=g-c.length;if(n.state.sliceDoc(v,g)!=c||g>=u.from&&v<=
u.to)return{range:m};let y=r.changes({from:v,to:g,insert:e.insert}),b=m.to-s.to;return{changes:y,range:h?A.range(Math.max(0,h.anchor+b),Math.max(0,h.head+b)):m.map(y)}})}else i={changes:a,selection:h&&
r.selection.replaceRange(h)}}let l="input.type";return(n.composing||n.inputState.compositionPendingChange&&n.inputState.compositionEndedAt>Date.now()-50)&&(n.inputState.compositionPendingChange=!1,l+=
".compose",n.inputState.compositionFirstChange&&(l+=".start",n.inputState.compositionFirstChange=!1)),r.update(i,{userEvent:l,scrollIntoView:!0})}function Jc(n,e,t,i){let r=Math.min(n.length,e.length),
s=0;for(;s<r&&n.charCodeAt(s)==e.charCodeAt(s);)s++;if(s==r&&n.length==e.length)return null;let o=n.length,l=e.length;for(;o>0&&l>0&&n.charCodeAt(o-1)==e.charCodeAt(l-1);)o--,l--;if(i=="end"){let a=Math.
max(0,s-Math.min(o,l));t-=o+a-s}if(o<s&&n.length<e.length){let a=t<=s&&t>=o?s-t:0;s-=a,l=s+(l-o),o=s}else if(l<s){let a=t<=s&&t>=l?s-t:0;s-=a,o=s+(o-l),l=s}return{from:s,toA:o,toB:l}}function Pm(n){let e=[];
if(n.root.activeElement!=n.contentDOM)return e;let{anchorNode:t,anchorOffset:i,focusNode:r,focusOffset:s}=n.observer.selectionRange;return t&&(e.push(new Lr(t,i)),(r!=t||s!=i)&&e.push(new Lr(r,s))),e}
function Nm(n,e){if(n.length==0)return null;let t=n[0].pos,i=n.length==2?n[1].pos:t;return t<0||i<0?null:t==i?A.create([A.cursor(i+e,-1)]):A.single(t+e,i+e)}function Vo(n,e){return e.head==n.main.head&&
e.anchor==n.main.anchor}var Ho=class{setSelectionOrigin(e){this.lastSelectionOrigin=e,this.lastSelectionTime=Date.now()}constructor(e){this.view=e,this.lastKeyCode=0,this.lastKeyTime=0,this.touchActive=
!1,this.lastTouchTime=0,this.lastTouchX=0,this.lastTouchY=0,this.lastFocusTime=0,this.lastScrollTop=0,this.lastScrollLeft=0,this.lastWheelEvent=0,this.pendingIOSKey=void 0,this.lastIOSMomentumScroll=0,
this.tabFocusMode=-1,this.lastSelectionOrigin=null,this.lastSelectionTime=0,this.lastContextMenu=0,this.scrollHandlers=[],this.handlers=Object.create(null),this.composing=-1,this.compositionFirstChange=
null,this.compositionEndedAt=0,this.compositionPendingKey=!1,this.compositionPendingChange=!1,this.insertingText="",this.insertingTextAt=0,this.mouseSelection=null,this.draggedContent=null,this.androidSelection=
-1,this.androidSelectionNeedsFlush=!1,this.contentOffset=null,this.handleEvent=this.handleEvent.bind(this),this.notifiedFocused=e.hasFocus,M.safari&&e.contentDOM.addEventListener("input",()=>null),M.gecko&&
Ym(e.contentDOM.ownerDocument)}handleEvent(e){!jm(this.view,e)||this.ignoreDuringComposition(e)||e.type=="keydown"&&this.keydown(e)||(this.view.updateState!=0?Promise.resolve().then(()=>this.runHandlers(
e.type,e)):this.runHandlers(e.type,e))}runHandlers(e,t){let i=this.handlers[e];if(i){for(let r of i.observers)r(this.view,t);for(let r of i.handlers){if(t.defaultPrevented)break;if(r(this.view,t)){t.preventDefault();
break}}}}ensureHandlers(e){let t=Bm(e),i=this.handlers,r=this.view.contentDOM;for(let s in t)if(s!="scroll"){let o=!t[s].handlers.length,l=i[s];l&&o!=!l.handlers.length&&(r.removeEventListener(s,this.
handleEvent),l=null),l||r.addEventListener(s,this.handleEvent,{passive:o})}for(let s in i)s!="scroll"&&!t[s]&&r.removeEventListener(s,this.handleEvent);this.handlers=t}keydown(e){if(this.lastKeyCode=e.
keyCode,this.lastKeyTime=Date.now(),this.composing>=0&&e.isComposing===!1&&ou(this.view),e.keyCode==9&&this.tabFocusMode>-1&&(!this.tabFocusMode||Date.now()<=this.tabFocusMode))return!0;if(this.tabFocusMode>
0&&e.keyCode!=27&&Zc.indexOf(e.keyCode)<0&&(this.tabFocusMode=-1),M.android&&M.chrome&&!e.synthetic&&(e.keyCode==13||e.keyCode==8))return this.view.observer.delayAndroidKey(e.key,e.keyCode),!0;if(M.ios&&
!e.synthetic&&!e.altKey&&!e.metaKey&&(Qc.some(t=>t.keyCode==e.keyCode)&&!e.ctrlKey||Im.indexOf(e.key)>-1&&e.ctrlKey)){let t={ctrlKey:e.ctrlKey,altKey:e.altKey,metaKey:e.metaKey,shiftKey:e.shiftKey};t.
shiftKey&&M.ios&&!/^(off|none)$/.test(this.view.contentDOM.autocapitalize)&&Lm(this.view.win)&&(t.shiftKey=!1);let i=this.pendingIOSKey={key:e.key,keyCode:e.keyCode,mods:t};return setTimeout(()=>{this.
pendingIOSKey==i&&this.flushIOSKey()},50),!0}return e.keyCode!=229&&this.view.observer.forceFlush(),!1}flushIOSKey(e){let t=this.pendingIOSKey;return!t||this.view.observer.pendingRecords().length||t.key==
"Enter"&&e&&e.from<e.to&&/^\S+$/.test(e.insert.toString())?!1:(this.pendingIOSKey=void 0,Vn(this.view.contentDOM,t.key,t.keyCode,t.mods))}offsetContentBy(e,t){this.contentOffset?this.contentOffset.offset+=
e:this.contentOffset={offset:e,scroller:t,timeout:0},this.view.scrollDOM.style.setProperty("--scroll-offset",-e+"px"),this.scheduleContentOffsetClear()}scheduleContentOffsetClear(){this.contentOffset&&
(this.view.win.clearTimeout(this.contentOffset.timeout),this.contentOffset.timeout=this.view.win.setTimeout(()=>this.clearContentOffset(),300))}clearContentOffset(){let e=this.contentOffset;e&&(this.contentOffset=
null,this.view.win.clearTimeout(e.timeout),this.view.scrollDOM.style.removeProperty("--scroll-offset"),e.scroller?e.scroller.scrollTop+=e.offset:this.view.win.scrollBy(0,e.offset))}ignoreDuringComposition(e){
return!/^key/.test(e.type)||e.synthetic?!1:this.composing>0?!0:M.safari&&!M.ios&&this.compositionPendingKey&&Date.now()-this.compositionEndedAt<100?(this.compositionPendingKey=!1,!0):!1}startMouseSelection(e){
this.mouseSelection&&this.mouseSelection.destroy(),this.mouseSelection=e}update(e){this.view.observer.update(e),this.mouseSelection&&this.mouseSelection.update(e),this.draggedContent&&e.docChanged&&(this.
draggedContent=this.draggedContent.map(e.changes)),e.transactions.length&&(this.lastKeyCode=this.lastSelectionTime=0)}destroy(){this.mouseSelection&&this.mouseSelection.destroy(),this.contentOffset&&this.
view.win.clearTimeout(this.contentOffset.timeout)}scheduleAndroidSelectionEnd(){this.view.win.clearTimeout(this.androidSelection),this.androidSelection=this.view.win.setTimeout(()=>this.endAndroidSelection(),
1e3)}endAndroidSelection(){this.androidSelection>-1&&(this.view.win.clearTimeout(this.androidSelection),this.androidSelection=-1,this.androidSelectionNeedsFlush&&(this.androidSelectionNeedsFlush=!1,this.
view.docView.updateSelection(!0)))}};function Lm(n){return n.visualViewport?n.visualViewport.height*n.visualViewport.scale/n.document.documentElement.clientHeight<.85:!1}function Kh(n,e){return(t,i)=>{
try{return e.call(n,i,t)}catch(r){$e(t.state,r)}}}function Bm(n){let e=Object.create(null);function t(i){return e[i]||(e[i]={observers:[],handlers:[]})}for(let i of n){let r=i.spec,s=r&&r.plugin.domEventHandlers,
o=r&&r.plugin.domEventObservers;if(s)for(let l in s){let a=s[l];a&&t(l).handlers.push(Kh(i.value,a))}if(o)for(let l in o){let a=o[l];a&&t(l).observers.push(Kh(i.value,a))}}for(let i in st)t(i).handlers.
push(st[i]);for(let i in Ce)t(i).observers.push(Ce[i]);return e}var Qc=[{key:"Backspace",keyCode:8,inputType:"deleteContentBackward"},{key:"Enter",keyCode:13,inputType:"insertParagraph"},{key:"Enter",
keyCode:13,inputType:"insertLineBreak"},{key:"Delete",keyCode:46,inputType:"deleteContentForward"}],Im="dthko",Zc=[16,17,18,20,91,92,224,225],xr=6;function kr(n){return Math.max(0,n)*.7+8}function Fm(n,e){
return Math.max(Math.abs(n.clientX-e.clientX),Math.abs(n.clientY-e.clientY))}var Wo=class{constructor(e,t,i,r){this.view=e,this.startEvent=t,this.style=i,this.mustSelect=r,this.scrollSpeed={x:0,y:0},this.
scrolling=-1,this.lastEvent=t,this.scrollParents=bc(e.contentDOM),this.atoms=e.state.facet(Mi).map(o=>o(e));let s=e.contentDOM.ownerDocument;s.addEventListener("mousemove",this.move=this.move.bind(this)),
s.addEventListener("mouseup",this.up=this.up.bind(this)),this.extend=t.shiftKey,this.multiple=e.state.facet(oe.allowMultipleSelections)&&Vm(e,t),this.dragging=Wm(e,t)&&nu(t)==1?null:!1}start(e){this.dragging===
!1&&this.select(e)}move(e){if(e.buttons==0)return this.destroy();if(this.dragging||this.dragging==null&&Fm(this.startEvent,e)<10)return;this.select(this.lastEvent=e);let t=0,i=0,r=0,s=0,o=this.view.win.
innerWidth,l=this.view.win.innerHeight;this.scrollParents.x&&({left:r,right:o}=this.scrollParents.x.getBoundingClientRect()),this.scrollParents.y&&({top:s,bottom:l}=this.scrollParents.y.getBoundingClientRect());
let a=hl({left:r,right:o,top:s,bottom:l},ml(this.view));e.clientX<=a.left+xr?t=-kr(a.left-e.clientX):e.clientX>=a.right-xr&&(t=kr(e.clientX-a.right)),e.clientY<=a.top+xr?i=-kr(a.top-e.clientY):e.clientY>=
a.bottom-xr&&(i=kr(e.clientY-a.bottom)),this.setScrollSpeed(t,i)}up(e){this.dragging==null&&this.select(this.lastEvent),this.dragging||e.preventDefault(),this.destroy()}destroy(){this.setScrollSpeed(0,
0);let e=this.view.contentDOM.ownerDocument;e.removeEventListener("mousemove",this.move),e.removeEventListener("mouseup",this.up),this.view.inputState.mouseSelection=this.view.inputState.draggedContent=
null}setScrollSpeed(e,t){this.scrollSpeed={x:e,y:t},e||t?this.scrolling<0&&(this.scrolling=setInterval(()=>this.scroll(),50)):this.scrolling>-1&&(clearInterval(this.scrolling),this.scrolling=-1)}scroll(){
let{x:e,y:t}=this.scrollSpeed;e&&this.scrollParents.x&&(this.scrollParents.x.scrollLeft+=e,e=0),t&&this.scrollParents.y&&(this.scrollParents.y.scrollTop+=t,t=0),(e||t)&&this.view.win.scrollBy(e,t),this.
dragging===!1&&this.select(this.lastEvent)}select(e){let{view:t}=this,i=Yc(this.atoms,this.style.get(e,this.extend,this.multiple));(this.mustSelect||!i.eq(t.state.selection,this.dragging===!1))&&this.
view.dispatch({selection:i,userEvent:"select.pointer"}),this.mustSelect=!1}update(e){e.transactions.some(t=>t.isUserEvent("input.type"))?this.destroy():this.style.update(e)&&setTimeout(()=>this.select(
this.lastEvent),20)}};function Vm(n,e){let t=n.state.facet(Dc);return t.length?t[0](e):M.mac?e.metaKey:e.ctrlKey}function Hm(n,e){let t=n.state.facet(Pc);return t.length?t[0](e):M.mac?!e.altKey:!e.ctrlKey}
function Wm(n,e){let{main:t}=n.state.selection;if(t.empty)return!1;let i=Ai(n.root);if(!i||i.rangeCount==0)return!0;let r=i.getRangeAt(0).getClientRects();for(let s=0;s<r.length;s++){let o=r[s];if(o.left<=
e.clientX&&o.right>=e.clientX&&o.top<=e.clientY&&o.bottom>=e.clientY)return!0}return!1}function jm(n,e){if(!e.bubbles)return!0;if(e.defaultPrevented)return!1;for(let t=e.target,i;t!=n.contentDOM;t=t.parentNode)
if(!t||t.nodeType==11||(i=ae.get(t))&&i.isWidget()&&!i.isHidden&&i.widget.ignoreEvent(e))return!1;return!0}var st=Object.create(null),Ce=Object.create(null),eu=M.ie&&M.ie_version<15||M.ios&&M.webkit_version<
604;function $m(n){let e=n.dom.parentNode;if(!e)return;let t=e.appendChild(document.createElement("textarea"));t.style.cssText="position: fixed; left: -10000px; top: 10px",t.focus(),setTimeout(()=>{n.
focus(),t.remove(),tu(n,t.value)},50)}function Yr(n,e,t){for(let i of n.facet(e))t=i(t,n);return t}function tu(n,e){e=Yr(n.state,ul,e);let{state:t}=n,i,r=1,s=t.toText(e),o=s.lines==t.selection.ranges.
length;if(jo!=null&&t.selection.ranges.every(a=>a.empty)&&jo==s.toString()){let a=-1;i=t.changeByRange(h=>{let c=t.doc.lineAt(h.from);if(c.from==a)return{range:h};a=c.from;let u=t.toText((o?s.line(r++).
text:e)+t.lineBreak);return{changes:{from:c.from,insert:u},range:A.cursor(h.from+u.length,-1)}})}else o?i=t.changeByRange(a=>{let h=s.line(r++);return{changes:{from:a.from,to:a.to,insert:h.text},range:A.
cursor(a.from+h.length,-1)}}):i=t.replaceSelection(s);n.dispatch(i,{userEvent:"input.paste",scrollIntoView:!0})}Ce.scroll=n=>{let e=n.inputState;e.lastScrollTop=n.scrollDOM.scrollTop,e.lastScrollLeft=
n.scrollDOM.scrollLeft,M.ios&&(e.touchActive||(e.lastIOSMomentumScroll=Date.now()),n.inputState.scheduleContentOffsetClear())};Ce.wheel=Ce.mousewheel=n=>{n.inputState.lastWheelEvent=Date.now()};st.keydown=
(n,e)=>(n.inputState.setSelectionOrigin("select"),e.keyCode==27&&n.inputState.tabFocusMode!=0&&(n.inputState.tabFocusMode=Date.now()+2e3),!1);Ce.touchstart=(n,e)=>{let t=n.inputState,i=e.targetTouches[0];
t.touchActive=!0,t.lastTouchTime=Date.now(),i&&(t.lastTouchX=i.clientX,t.lastTouchY=i.clientY),t.setSelectionOrigin("select.pointer")};Ce.touchmove=n=>{n.inputState.setSelectionOrigin("select.pointer")};
Ce.touchend=Ce.touchcancel=(n,e)=>{n.inputState.touchActive=!1};st.mousedown=(n,e)=>{if(n.observer.flush(),n.inputState.lastTouchTime>Date.now()-2e3)return!1;let t=null;for(let i of n.state.facet(Nc))
if(t=i(n,e),t)break;if(!t&&e.button==0&&(t=qm(n,e)),t){let i=!n.hasFocus;n.inputState.startMouseSelection(new Wo(n,e,t,i)),i&&n.observer.ignore(()=>{Sc(n.contentDOM);let s=n.root.activeElement;s&&!s.contains(
n.contentDOM)&&s.blur()});let r=n.inputState.mouseSelection;if(r)return r.start(e),r.dragging===!1}else n.inputState.setSelectionOrigin("select.pointer");return!1};function Yh(n,e,t,i){if(i==1)return A.
cursor(e,t);if(i==2)return Cm(n.state,e,t);{let r=n.docView.lineAt(e,t),s=n.state.doc.lineAt(r?r.posAtEnd:e),o=r?r.posAtStart:s.from,l=r?r.posAtEnd:s.to;return l<n.state.doc.length&&l==s.to&&l++,A.undirectionalRange(
o,l)}}var zm=M.ie&&M.ie_version<=11,Xh=null,Jh=0,Qh=0;function nu(n){if(!zm)return n.detail;let e=Xh,t=Qh;return Xh=n,Qh=Date.now(),Jh=!e||t>Date.now()-400&&Math.abs(e.clientX-n.clientX)<2&&Math.abs(e.
clientY-n.clientY)<2?(Jh+1)%3:1}function qm(n,e){let t=n.posAndSideAtCoords({x:e.clientX,y:e.clientY},!1),i=nu(e),r=n.state.selection;return{update(s){s.docChanged&&(t.pos=s.changes.mapPos(t.pos),r=r.
map(s.changes))},get(s,o,l){let a=n.posAndSideAtCoords({x:s.clientX,y:s.clientY},!1),h,c=Yh(n,a.pos,a.assoc,i);if(t.pos!=a.pos&&!o){let u=Yh(n,t.pos,t.assoc,i),f=Math.min(u.from,c.from),d=Math.max(u.to,
c.to);c=f<c.from?A.range(f,d,c.assoc):A.range(d,f,c.assoc)}return o?r.replaceRange(r.main.extend(c.from,c.to,c.assoc)):l&&i==1&&r.ranges.length>1&&(h=Um(r,a.pos))?h:l?r.addRange(c):A.create([c])}}}function Um(n,e){
for(let t=0;t<n.ranges.length;t++){let{from:i,to:r}=n.ranges[t];if(i<=e&&r>=e)return A.create(n.ranges.slice(0,t).concat(n.ranges.slice(t+1)),n.mainIndex==t?0:n.mainIndex-(n.mainIndex>t?1:0))}return null}
st.dragstart=(n,e)=>{let{selection:{main:t}}=n.state;if(e.target.draggable){let r=n.docView.tile.nearest(e.target);if(r&&r.isWidget()){let s=r.posAtStart,o=s+r.length;(s>=t.to||o<=t.from)&&(t=A.undirectionalRange(
s,o))}}let{inputState:i}=n;return i.mouseSelection&&(i.mouseSelection.dragging=!0),i.draggedContent=t,e.dataTransfer&&(e.dataTransfer.setData("Text",Yr(n.state,fl,n.state.sliceDoc(t.from,t.to))),e.dataTransfer.
effectAllowed="copyMove"),!1};st.dragend=n=>(n.inputState.draggedContent=null,!1);function Zh(n,e,t,i){if(t=Yr(n.state,ul,t),!t)return;let r=n.posAtCoords({x:e.clientX,y:e.clientY},!1),{draggedContent:s}=n.
inputState,o=i&&s&&Hm(n,e)?{from:s.from,to:s.to}:null,l={from:r,insert:t},a=n.state.changes(o?[o,l]:l);n.focus(),n.dispatch({changes:a,selection:{anchor:a.mapPos(r,-1),head:a.mapPos(r,1)},userEvent:o?
"move.drop":"input.drop"}),n.inputState.draggedContent=null}st.drop=(n,e)=>{if(!e.dataTransfer)return!1;if(n.state.readOnly)return!0;let t=e.dataTransfer.files;if(t&&t.length){let i=Array(t.length),r=0,
s=()=>{++r==t.length&&Zh(n,e,i.filter(o=>o!=null).join(n.state.lineBreak),!1)};for(let o=0;o<t.length;o++){let l=new FileReader;l.onerror=s,l.onload=()=>{/[\x00-\x08\x0e-\x1f]{2}/.test(l.result)||(i[o]=
l.result),s()},l.readAsText(t[o])}return!0}else{let i=e.dataTransfer.getData("Text");if(i)return Zh(n,e,i,!0),!0}return!1};st.paste=(n,e)=>{if(n.state.readOnly)return!0;n.observer.flush();let t=eu?null:
e.clipboardData;return t?(tu(n,t.getData("text/plain")||t.getData("text/uri-list")),!0):($m(n),!1)};function Gm(n,e){let t=n.dom.parentNode;if(!t)return;let i=t.appendChild(document.createElement("tex\
tarea"));i.style.cssText="position: fixed; left: -10000px; top: 10px",i.value=e,i.focus(),i.selectionEnd=e.length,i.selectionStart=0,setTimeout(()=>{i.remove(),n.focus()},50)}function Km(n){let e=[],t=[],
i=!1;for(let r of n.selection.ranges)r.empty||(e.push(n.sliceDoc(r.from,r.to)),t.push(r));if(!e.length){let r=-1;for(let{from:s}of n.selection.ranges){let o=n.doc.lineAt(s);o.number>r&&(e.push(o.text),
t.push({from:o.from,to:Math.min(n.doc.length,o.to+1)})),r=o.number}i=!0}return{text:Yr(n,fl,e.join(n.lineBreak)),ranges:t,linewise:i}}var jo=null;st.copy=st.cut=(n,e)=>{if(!gi(n.contentDOM,n.observer.
selectionRange))return!1;let{text:t,ranges:i,linewise:r}=Km(n.state);if(!t&&!r)return!1;jo=r?t:null,e.type=="cut"&&!n.state.readOnly&&n.dispatch({changes:i,scrollIntoView:!0,userEvent:"delete.cut"});let s=eu?
null:e.clipboardData;return s?(s.clearData(),s.setData("text/plain",t),!0):(Gm(n,t),!1)};var iu=Ke.define();function ru(n,e){let t=[];for(let i of n.facet(Ic)){let r=i(n,e);r&&t.push(r)}return t.length?
n.update({effects:t,annotations:iu.of(!0)}):null}function su(n){setTimeout(()=>{let e=n.hasFocus;if(e!=n.inputState.notifiedFocused){let t=ru(n.state,e);t?n.dispatch(t):n.update([])}},10)}Ce.focus=n=>{
n.inputState.lastFocusTime=Date.now(),!n.scrollDOM.scrollTop&&(n.inputState.lastScrollTop||n.inputState.lastScrollLeft)&&(n.scrollDOM.scrollTop=n.inputState.lastScrollTop,n.scrollDOM.scrollLeft=n.inputState.
lastScrollLeft),su(n)};Ce.blur=n=>{n.observer.clearSelectionRange(),su(n)};Ce.compositionstart=Ce.compositionupdate=(n,e)=>{if(!n.observer.editContext&&(n.inputState.compositionFirstChange==null&&(n.inputState.
compositionFirstChange=!0),n.inputState.composing<0)){let{main:t}=n.state.selection;!t.empty&&n.lineBlockAt(t.from).from!=n.lineBlockAt(t.to).from&&!n.state.readOnly&&n.dispatch({changes:n.state.selection.
ranges.filter(i=>!i.empty).map(i=>({from:i.from,to:i.to})),userEvent:"input"}),n.inputState.composing=0}};var ou=Ce.compositionend=n=>{n.observer.editContext||(n.inputState.composing=-1,n.inputState.compositionEndedAt=
Date.now(),n.inputState.compositionPendingKey=!0,n.inputState.compositionPendingChange=n.observer.pendingRecords().length>0,n.inputState.compositionFirstChange=null,M.chrome&&M.android?n.observer.flushSoon():
n.inputState.compositionPendingChange?Promise.resolve().then(()=>n.observer.flush()):setTimeout(()=>{n.inputState.composing<0&&n.docView.hasComposition&&n.update([])},50))};Ce.contextmenu=n=>{n.inputState.
endAndroidSelection(),n.inputState.lastContextMenu=Date.now()};st.beforeinput=(n,e)=>{var t,i;if(n.inputState.composing>=0&&e.isComposing===!1&&ou(n),(e.inputType=="insertText"||e.inputType=="insertCo\
mpositionText")&&(n.inputState.insertingText=e.data,n.inputState.insertingTextAt=Date.now()),e.inputType=="insertReplacementText"&&n.observer.editContext){let s=(t=e.dataTransfer)===null||t===void 0?void 0:
t.getData("text/plain"),o=e.getTargetRanges();if(s&&o.length){let l=o[0],a=n.posAtDOM(l.startContainer,l.startOffset),h=n.posAtDOM(l.endContainer,l.endOffset);return gl(n,{from:a,to:h,insert:n.state.toText(
s)},null),!0}}let r;if(M.chrome&&M.android&&(r=Qc.find(s=>s.inputType==e.inputType))&&(n.observer.delayAndroidKey(r.key,r.keyCode),r.key=="Backspace"||r.key=="Delete")){let s=((i=window.visualViewport)===
null||i===void 0?void 0:i.height)||0;setTimeout(()=>{var o;(((o=window.visualViewport)===null||o===void 0?void 0:o.height)||0)>s+10&&n.hasFocus&&(n.contentDOM.blur(),n.focus())},100)}return M.ios&&e.inputType==
"deleteContentForward"&&n.observer.flushSoon(),M.safari&&e.inputType=="insertText"&&n.inputState.composing>=0&&setTimeout(()=>Ce.compositionend(n,e),20),!1};var ec=new Set;function Ym(n){ec.has(n)||(ec.
add(n),n.addEventListener("copy",()=>{}),n.addEventListener("cut",()=>{}))}var tc=["pre-wrap","normal","pre-line","break-spaces"],Gn=!1;function nc(){Gn=!1}var $o=class{constructor(e){this.lineWrapping=
e,this.doc=q.empty,this.heightSamples={},this.lineHeight=14,this.charWidth=7,this.textHeight=14,this.lineLength=30}heightForGap(e,t){let i=this.doc.lineAt(t).number-this.doc.lineAt(e).number+1;return this.
lineWrapping&&(i+=Math.max(0,Math.ceil((t-e-i*this.lineLength*.5)/this.lineLength))),this.lineHeight*i}heightForLine(e){return this.lineWrapping?(1+Math.max(0,Math.ceil((e-this.lineLength)/Math.max(1,
this.lineLength-5))))*this.lineHeight:this.lineHeight}setDoc(e){return this.doc=e,this}mustRefreshForWrapping(e){return tc.indexOf(e)>-1!=this.lineWrapping}mustRefreshForHeights(e){let t=!1;for(let i=0;i<
e.length;i++){let r=e[i];r<0?i++:this.heightSamples[Math.floor(r*10)]||(t=!0,this.heightSamples[Math.floor(r*10)]=!0)}return t}refresh(e,t,i,r,s,o){let l=tc.indexOf(e)>-1,a=Math.abs(t-this.lineHeight)>
.3||this.lineWrapping!=l;if(this.lineWrapping=l,this.lineHeight=t,this.charWidth=i,this.textHeight=r,this.lineLength=s,a){this.heightSamples={};for(let h=0;h<o.length;h++){let c=o[h];c<0?h++:this.heightSamples[Math.
floor(c*10)]=!0}}return a}},zo=class{constructor(e,t,i){this.from=e,this.heights=t,this.gaps=i,this.index=0}get more(){return this.index<this.heights.length}hasGap(e,t){if(this.gaps){for(let i of this.
gaps)if(i.from<t&&i.to>e)return!0}return!1}},it=class n{constructor(e,t,i,r,s){this.from=e,this.length=t,this.top=i,this.height=r,this._content=s}get type(){return typeof this._content=="number"?Be.Text:
Array.isArray(this._content)?this._content:this._content.type}get to(){return this.from+this.length}get bottom(){return this.top+this.height}get widget(){return this._content instanceof hn?this._content.
widget:null}get widgetLineBreaks(){return typeof this._content=="number"?this._content:0}join(e){let t=(Array.isArray(this._content)?this._content:[this]).concat(Array.isArray(e._content)?e._content:[
e]);return new n(this.from,this.length+e.length,this.top,this.height+e.height,t)}},ne=(function(n){return n[n.ByPos=0]="ByPos",n[n.ByHeight=1]="ByHeight",n[n.ByPosNoHeight=2]="ByPosNoHeight",n})(ne||(ne=
{})),_r=.001,ze=class n{constructor(e,t,i=2){this.length=e,this.height=t,this.flags=i}get outdated(){return(this.flags&2)>0}set outdated(e){this.flags=(e?2:0)|this.flags&-3}setHeight(e){this.height!=e&&
(Math.abs(this.height-e)>_r&&(Gn=!0),this.height=e)}replace(e,t,i){return n.of(i)}decomposeLeft(e,t){t.push(this)}decomposeRight(e,t){t.push(this)}applyChanges(e,t,i,r){let s=this,o=i.doc;for(let l=r.
length-1;l>=0;l--){let{fromA:a,toA:h,fromB:c,toB:u}=r[l],f=s.lineAt(a,ne.ByPosNoHeight,i.setDoc(t),0,0),d=f.to>=h?f:s.lineAt(h,ne.ByPosNoHeight,i,0,0);for(u+=d.to-h,h=d.to;l>0&&f.from<=r[l-1].toA;)a=r[l-
1].fromA,c=r[l-1].fromB,l--,a<f.from&&(f=s.lineAt(a,ne.ByPosNoHeight,i,0,0));c+=f.from-a,a=f.from;let m=Uo.build(i.setDoc(o),e,c,u);s=Br(s,s.replace(a,h,m))}return s.updateHeight(i,0)}static empty(){return new Xe(
0,0,0)}static of(e){if(e.length==1)return e[0];let t=0,i=e.length,r=0,s=0;for(;;)if(t==i)if(r>s*2){let l=e[t-1];l.break?e.splice(--t,1,l.left,null,l.right):e.splice(--t,1,l.left,l.right),i+=1+l.break,
r-=l.size}else if(s>r*2){let l=e[i];l.break?e.splice(i,1,l.left,null,l.right):e.splice(i,1,l.left,l.right),i+=2+l.break,s-=l.size}else break;else if(r<s){let l=e[t++];l&&(r+=l.size)}else{let l=e[--i];
l&&(s+=l.size)}let o=!1;return e[t-1]==null?(o=!0,t--):e[t]==null&&(o=!0,i++),new qo(n.of(e.slice(0,t)),o,n.of(e.slice(i)))}};function Br(n,e){return n==e?n:(n.constructor!=e.constructor&&(Gn=!0),e)}ze.
prototype.size=1;var Xm=z.replace({}),Ir=class extends ze{constructor(e,t,i){super(e,t),this.deco=i,this.spaceAbove=0}mainBlock(e,t){return new it(t,this.length,e+this.spaceAbove,this.height-this.spaceAbove,
this.deco||0)}blockAt(e,t,i,r){return this.spaceAbove&&e<i+this.spaceAbove?new it(r,0,i,this.spaceAbove,Xm):this.mainBlock(i,r)}lineAt(e,t,i,r,s){let o=this.mainBlock(r,s);return this.spaceAbove?this.
blockAt(0,i,r,s).join(o):o}forEachLine(e,t,i,r,s,o){e<=s+this.length&&t>=s&&o(this.lineAt(0,ne.ByPos,i,r,s))}setMeasuredHeight(e){let t=e.heights[e.index++];t<0?(this.spaceAbove=-t,t=e.heights[e.index++]):
this.spaceAbove=0,this.setHeight(t)}updateHeight(e,t=0,i=!1,r){return r&&r.from<=t&&r.more&&this.setMeasuredHeight(r),this.outdated=!1,this}toString(){return`block(${this.length})`}},Xe=class n extends Ir{constructor(e,t,i){
super(e,t,null),this.collapsed=0,this.widgetHeight=0,this.breaks=0,this.spaceAbove=i}mainBlock(e,t){return new it(t,this.length,e+this.spaceAbove,this.height-this.spaceAbove,this.breaks)}replace(e,t,i){
let r=i[0];return i.length==1&&(r instanceof n||r instanceof Wt&&r.flags&4)&&Math.abs(this.length-r.length)<10?(r instanceof Wt?r=new n(r.length,this.height,this.spaceAbove):r.height=this.height,this.
outdated||(r.outdated=!1),r):ze.of(i)}updateHeight(e,t=0,i=!1,r){let s=!1;return r&&r.from<=t&&r.more?(this.setMeasuredHeight(r),s=r.hasGap(t,t+this.length)):(i||this.outdated)&&(s=!0),s&&(this.spaceAbove=
0,this.setHeight(Math.max(this.widgetHeight,e.heightForLine(this.length-this.collapsed))+this.breaks*e.lineHeight)),this.outdated=!1,this}toString(){return`line(${this.length}${this.collapsed?-this.collapsed:
""}${this.widgetHeight?":"+this.widgetHeight:""})`}},Wt=class n extends ze{constructor(e){super(e,0)}heightMetrics(e,t){let i=e.doc.lineAt(t).number,r=e.doc.lineAt(t+this.length).number,s=r-i+1,o,l=0;
if(e.lineWrapping){let a=Math.min(this.height,e.lineHeight*s);o=a/s,this.length>s+1&&(l=(this.height-a)/(this.length-s-1))}else o=this.height/s;return{firstLine:i,lastLine:r,perLine:o,perChar:l}}blockAt(e,t,i,r){
let{firstLine:s,lastLine:o,perLine:l,perChar:a}=this.heightMetrics(t,r);if(t.lineWrapping){let h=r+(e<t.lineHeight?0:Math.round(Math.max(0,Math.min(1,(e-i)/this.height))*this.length)),c=t.doc.lineAt(h),
u=l+c.length*a,f=Math.max(i,e-u/2);return new it(c.from,c.length,f,u,0)}else{let h=Math.max(0,Math.min(o-s,Math.floor((e-i)/l))),{from:c,length:u}=t.doc.line(s+h);return new it(c,u,i+l*h,l,0)}}lineAt(e,t,i,r,s){
if(t==ne.ByHeight)return this.blockAt(e,i,r,s);if(t==ne.ByPosNoHeight){let{from:d,to:m}=i.doc.lineAt(e);return new it(d,m-d,0,0,0)}let{firstLine:o,perLine:l,perChar:a}=this.heightMetrics(i,s),h=i.doc.
lineAt(e),c=l+h.length*a,u=h.number-o,f=r+l*u+a*(h.from-s-u);return new it(h.from,h.length,Math.max(r,Math.min(f,r+this.height-c)),c,0)}forEachLine(e,t,i,r,s,o){e=Math.max(e,s),t=Math.min(t,s+this.length);
let{firstLine:l,perLine:a,perChar:h}=this.heightMetrics(i,s);for(let c=e,u=r;c<=t;){let f=i.doc.lineAt(c);if(c==e){let m=f.number-l;u+=a*m+h*(e-s-m)}let d=a+h*f.length;o(new it(f.from,f.length,u,d,0)),
u+=d,c=f.to+1}}replace(e,t,i){let r=this.length-t;if(r>0){let s=i[i.length-1];s instanceof n?i[i.length-1]=new n(s.length+r):i.push(null,new n(r-1))}if(e>0){let s=i[0];s instanceof n?i[0]=new n(e+s.length):
i.unshift(new n(e-1),null)}return ze.of(i)}decomposeLeft(e,t){t.push(new n(e-1),null)}decomposeRight(e,t){t.push(null,new n(this.length-e-1))}updateHeight(e,t=0,i=!1,r){let s=t+this.length;if(r&&r.from<=
t+this.length&&r.more){let o=[],l=Math.max(t,r.from),a=-1;for(r.from>t&&o.push(new n(r.from-t-1).updateHeight(e,t));l<=s&&r.more;){let c=e.doc.lineAt(l).length;o.length&&o.push(null);let u=r.heights[r.
index++],f=0;u<0&&(f=-u,u=r.heights[r.index++]),a==-1?a=u:Math.abs(u-a)>=_r&&(a=-2);let d=new Xe(c,u,f);d.outdated=!1,o.push(d),l+=c+1}l<=s&&o.push(null,new n(s-l).updateHeight(e,l));let h=ze.of(o);return(a<
0||Math.abs(h.height-this.height)>=_r||Math.abs(a-this.heightMetrics(e,t).perLine)>=_r)&&(Gn=!0),Br(this,h)}else(i||this.outdated)&&(this.setHeight(e.heightForGap(t,t+this.length)),this.outdated=!1);return this}toString(){
return`gap(${this.length})`}},qo=class extends ze{constructor(e,t,i){super(e.length+(t?1:0)+i.length,e.height+i.height,(t?1:0)|(e.outdated||i.outdated?2:0)),this.left=e,this.right=i,this.size=e.size+i.
size}get break(){return this.flags&1}blockAt(e,t,i,r){let s=i+this.left.height;return e<s?this.left.blockAt(e,t,i,r):this.right.blockAt(e,t,s,r+this.left.length+this.break)}lineAt(e,t,i,r,s){let o=r+this.
left.height,l=s+this.left.length+this.break,a=t==ne.ByHeight?e<o:e<l,h=a?this.left.lineAt(e,t,i,r,s):this.right.lineAt(e,t,i,o,l);if(this.break||(a?h.to<l:h.from>l))return h;let c=t==ne.ByPosNoHeight?
ne.ByPosNoHeight:ne.ByPos;return a?h.join(this.right.lineAt(l,c,i,o,l)):this.left.lineAt(l,c,i,r,s).join(h)}forEachLine(e,t,i,r,s,o){let l=r+this.left.height,a=s+this.left.length+this.break;if(this.break)
e<a&&this.left.forEachLine(e,t,i,r,s,o),t>=a&&this.right.forEachLine(e,t,i,l,a,o);else{let h=this.lineAt(a,ne.ByPos,i,r,s);e<h.from&&this.left.forEachLine(e,Math.min(t,h.from-1),i,r,s,o),h.to>=e&&h.from<=
t&&o(h),t>h.to&&this.right.forEachLine(Math.max(e,h.to+1),t,i,l,a,o)}}replace(e,t,i){let r=this.left.length+this.break;if(t<r)return this.balanced(this.left.replace(e,t,i),this.right);if(e>this.left.length)
return this.balanced(this.left,this.right.replace(e-r,t-r,i));let s=[];e>0&&this.decomposeLeft(e,s);let o=s.length;for(let l of i)s.push(l);if(e>0&&ic(s,o-1),t<this.length){let l=s.length;this.decomposeRight(
t,s),ic(s,l)}return ze.of(s)}decomposeLeft(e,t){let i=this.left.length;if(e<=i)return this.left.decomposeLeft(e,t);t.push(this.left),this.break&&(i++,e>=i&&t.push(null)),e>i&&this.right.decomposeLeft(
e-i,t)}decomposeRight(e,t){let i=this.left.length,r=i+this.break;if(e>=r)return this.right.decomposeRight(e-r,t);e<i&&this.left.decomposeRight(e,t),this.break&&e<r&&t.push(null),t.push(this.right)}balanced(e,t){
return e.size>2*t.size||t.size>2*e.size?ze.of(this.break?[e,null,t]:[e,t]):(this.left=Br(this.left,e),this.right=Br(this.right,t),this.setHeight(e.height+t.height),this.outdated=e.outdated||t.outdated,
this.size=e.size+t.size,this.length=e.length+this.break+t.length,this)}updateHeight(e,t=0,i=!1,r){let{left:s,right:o}=this,l=t+s.length+this.break,a=null;return r&&r.from<=t+s.length&&r.more?a=s=s.updateHeight(
e,t,i,r):s.updateHeight(e,t,i),r&&r.from<=l+o.length&&r.more?a=o=o.updateHeight(e,l,i,r):o.updateHeight(e,l,i),a?this.balanced(s,o):(this.height=this.left.height+this.right.height,this.outdated=!1,this)}toString(){
return this.left+(this.break?" ":"-")+this.right}};function ic(n,e){let t,i;n[e]==null&&(t=n[e-1])instanceof Wt&&(i=n[e+1])instanceof Wt&&n.splice(e-1,3,new Wt(t.length+1+i.length))}var Jm=5,Uo=class n{constructor(e,t){
this.pos=e,this.oracle=t,this.nodes=[],this.lineStart=-1,this.lineEnd=-1,this.covering=null,this.writtenTo=e}get isCovered(){return this.covering&&this.nodes[this.nodes.length-1]==this.covering}span(e,t){
if(this.lineStart>-1){let i=Math.min(t,this.lineEnd),r=this.nodes[this.nodes.length-1];r instanceof Xe?r.length+=i-this.pos:(i>this.pos||!this.isCovered)&&this.nodes.push(new Xe(i-this.pos,-1,0)),this.
writtenTo=i,t>i&&(this.nodes.push(null),this.writtenTo++,this.lineStart=-1)}this.pos=t}point(e,t,i){if(e<t||i.heightRelevant){let r=i.widget?i.widget.estimatedHeight:0,s=i.widget?i.widget.lineBreaks:0;
r<0&&(r=this.oracle.lineHeight);let o=t-e;i.block?this.addBlock(new Ir(o,r,i)):(o||s||r>=Jm)&&this.addLineDeco(r,s,o)}else t>e&&this.span(e,t);this.lineEnd>-1&&this.lineEnd<this.pos&&(this.lineEnd=this.
oracle.doc.lineAt(this.pos).to)}enterLine(){if(this.lineStart>-1)return;let{from:e,to:t}=this.oracle.doc.lineAt(this.pos);this.lineStart=e,this.lineEnd=t,this.writtenTo<e&&((this.writtenTo<e-1||this.nodes[this.
nodes.length-1]==null)&&this.nodes.push(this.blankContent(this.writtenTo,e-1)),this.nodes.push(null)),this.pos>e&&this.nodes.push(new Xe(this.pos-e,-1,0)),this.writtenTo=this.pos}blankContent(e,t){let i=new Wt(
t-e);return this.oracle.doc.lineAt(e).to==t&&(i.flags|=4),i}ensureLine(){this.enterLine();let e=this.nodes.length?this.nodes[this.nodes.length-1]:null;if(e instanceof Xe)return e;let t=new Xe(0,-1,0);
return this.nodes.push(t),t}addBlock(e){this.enterLine();let t=e.deco;t&&t.startSide>0&&!this.isCovered&&this.ensureLine(),this.nodes.push(e),this.writtenTo=this.pos=this.pos+e.length,t&&t.endSide>0&&
(this.covering=e)}addLineDeco(e,t,i){let r=this.ensureLine();r.length+=i,r.collapsed+=i,r.widgetHeight=Math.max(r.widgetHeight,e),r.breaks+=t,this.writtenTo=this.pos=this.pos+i}finish(e){let t=this.nodes.
length==0?null:this.nodes[this.nodes.length-1];this.lineStart>-1&&!(t instanceof Xe)&&!this.isCovered?this.nodes.push(new Xe(0,-1,0)):(this.writtenTo<this.pos||t==null)&&this.nodes.push(this.blankContent(
this.writtenTo,this.pos));let i=e;for(let r of this.nodes)r instanceof Xe&&r.updateHeight(this.oracle,i),i+=r?r.length:1;return this.nodes}static build(e,t,i,r){let s=new n(i,e);return Q.spans(t,i,r,s,
0),s.finish(i)}};function Qm(n,e,t){let i=new Go;return Q.compare(n,e,t,i,0),i.changes}var Go=class{constructor(){this.changes=[]}compareRange(){}comparePoint(e,t,i,r){(e<t||i&&i.heightRelevant||r&&r.
heightRelevant)&&In(e,t,this.changes,5)}};function Zm(n,e){let t=n.getBoundingClientRect(),i=n.ownerDocument,r=i.defaultView||window,s=Math.max(0,t.left),o=Math.min(r.innerWidth,t.right),l=Math.max(0,
t.top),a=Math.min(r.innerHeight,t.bottom);for(let h=n.parentNode;h&&h!=i.body;)if(we(h)){let c=window.getComputedStyle(h);if((h.scrollHeight>h.clientHeight||h.scrollWidth>h.clientWidth)&&c.overflow!="\
visible"){let u=h.getBoundingClientRect();s=Math.max(s,u.left),o=Math.min(o,u.right),l=Math.max(l,u.top),a=Math.min(h==n.parentNode?r.innerHeight:a,u.bottom)}h=c.position=="absolute"||c.position=="fix\
ed"?h.offsetParent:h.parentNode}else if(h.nodeType==11)h=h.host;else break;return{left:s-t.left,right:Math.max(s,o)-t.left,top:l-(t.top+e),bottom:Math.max(l,a)-(t.top+e)}}function eg(n){let e=n.getBoundingClientRect(),
t=n.ownerDocument.defaultView||window;return e.left<t.innerWidth&&e.right>0&&e.top<t.innerHeight&&e.bottom>0}function tg(n,e){let t=n.getBoundingClientRect();return{left:0,right:t.right-t.left,top:e,bottom:t.
bottom-(t.top+e)}}var ki=class{constructor(e,t,i,r){this.from=e,this.to=t,this.size=i,this.displaySize=r}static same(e,t){if(e.length!=t.length)return!1;for(let i=0;i<e.length;i++){let r=e[i],s=t[i];if(r.
from!=s.from||r.to!=s.to||r.size!=s.size)return!1}return!0}draw(e,t){return z.replace({widget:new Ko(this.displaySize*(t?e.scaleY:e.scaleX),t)}).range(this.from,this.to)}},Ko=class extends xt{constructor(e,t){
super(),this.size=e,this.vertical=t}eq(e){return e.size==this.size&&e.vertical==this.vertical}toDOM(){let e=document.createElement("div");return this.vertical?e.style.height=this.size+"px":(e.style.width=
this.size+"px",e.style.height="2px",e.style.display="inline-block"),e}get estimatedHeight(){return this.vertical?this.size:-1}},Fr=class{constructor(e,t){this.view=e,this.state=t,this.pixelViewport={left:0,
right:window.innerWidth,top:0,bottom:0},this.inView=!0,this.paddingTop=0,this.paddingBottom=0,this.contentDOMWidth=0,this.contentDOMHeight=0,this.editorHeight=0,this.editorWidth=0,this.scaleX=1,this.scaleY=
1,this.scrollOffset=0,this.scrolledToBottom=!1,this.scrollAnchorPos=0,this.scrollAnchorHeight=-1,this.scaler=Yo,this.scrollTarget=null,this.printing=!1,this.mustMeasureContent=!0,this.defaultTextDirection=
ie.LTR,this.visibleRanges=[],this.mustEnforceCursorAssoc=!1;let i=t.facet(dl).some(r=>typeof r!="function"&&r.class=="cm-lineWrapping");this.heightOracle=new $o(i),this.stateDeco=rc(t),this.heightMap=
ze.empty().applyChanges(this.stateDeco,q.empty,this.heightOracle.setDoc(t.doc),[new rt(0,0,0,t.doc.length)]);for(let r=0;r<2&&(this.viewport=this.getViewport(0,null),!!this.updateForViewport());r++);this.
updateViewportLines(),this.lineGaps=this.ensureLineGaps([]),this.lineGapDeco=z.set(this.lineGaps.map(r=>r.draw(this,i))),this.scrollParent=e.scrollDOM,this.computeVisibleRanges()}updateForViewport(){let e=[
this.viewport],{main:t}=this.state.selection;for(let i=0;i<=1;i++){let r=i?t.head:t.anchor;if(!e.some(({from:s,to:o})=>r>=s&&r<=o)){let{from:s,to:o}=this.lineBlockAt(r);e.push(new Nn(s,o))}}return this.
viewports=e.sort((i,r)=>i.from-r.from),this.updateScaler()}updateScaler(){let e=this.scaler;return this.scaler=this.heightMap.height<=7e6?Yo:Xo.get(this.heightOracle,this.heightMap,this.viewports),e.eq(
this.scaler)?0:2}updateViewportLines(){this.viewportLines=[],this.heightMap.forEachLine(this.viewport.from,this.viewport.to,this.heightOracle.setDoc(this.state.doc),0,0,e=>{this.viewportLines.push(mi(
e,this.scaler))})}update(e,t=null){this.state=e.state;let i=this.stateDeco;this.stateDeco=rc(this.state);let r=e.changedRanges,s=rt.extendWithRanges(r,Qm(i,this.stateDeco,e?e.changes:Re.empty(this.state.
doc.length))),o=this.heightMap.height,l=this.scrolledToBottom?null:this.scrollAnchorAt(this.scrollOffset);nc(),this.heightMap=this.heightMap.applyChanges(this.stateDeco,e.startState.doc,this.heightOracle.
setDoc(this.state.doc),s),(this.heightMap.height!=o||Gn)&&(e.flags|=2),l?(this.scrollAnchorPos=e.changes.mapPos(l.from,-1),this.scrollAnchorHeight=l.top):(this.scrollAnchorPos=-1,this.scrollAnchorHeight=
o);let a=s.length?this.mapViewport(this.viewport,e.changes):this.viewport;(t&&(t.range.head<a.from||t.range.head>a.to)||!this.viewportIsAppropriate(a))&&(a=this.getViewport(0,t));let h=a.from!=this.viewport.
from||a.to!=this.viewport.to;this.viewport=a,e.flags|=this.updateForViewport(),(h||!e.changes.empty||e.flags&2)&&this.updateViewportLines(),(this.lineGaps.length||this.viewport.to-this.viewport.from>4e3)&&
this.updateLineGaps(this.ensureLineGaps(this.mapLineGaps(this.lineGaps,e.changes))),e.flags|=this.computeVisibleRanges(e.changes),t&&(this.scrollTarget=t),!this.mustEnforceCursorAssoc&&(e.selectionSet||
e.focusChanged)&&e.view.lineWrapping&&e.state.selection.main.empty&&e.state.selection.main.assoc&&!e.state.facet(am)&&(this.mustEnforceCursorAssoc=!0)}measure(){let{view:e}=this,t=e.contentDOM,i=window.
getComputedStyle(t),r=this.heightOracle,s=i.whiteSpace;this.defaultTextDirection=i.direction=="rtl"?ie.RTL:ie.LTR;let o=this.heightOracle.mustRefreshForWrapping(s)||this.mustMeasureContent==="refresh",
l=t.getBoundingClientRect(),a=o||this.mustMeasureContent||this.contentDOMHeight!=l.height;this.contentDOMHeight=l.height,this.mustMeasureContent=!1;let h=0,c=0;if(l.width&&l.height){let{scaleX:k,scaleY:C}=wc(
t,l);(k>.005&&Math.abs(this.scaleX-k)>.005||C>.005&&Math.abs(this.scaleY-C)>.005)&&(this.scaleX=k,this.scaleY=C,h|=16,o=a=!0)}let u=(parseInt(i.paddingTop)||0)*this.scaleY,f=(parseInt(i.paddingBottom)||
0)*this.scaleY;(this.paddingTop!=u||this.paddingBottom!=f)&&(this.paddingTop=u,this.paddingBottom=f,h|=18),this.editorWidth!=e.scrollDOM.clientWidth&&(r.lineWrapping&&(a=!0),this.editorWidth=e.scrollDOM.
clientWidth,h|=16);let d=bc(this.view.contentDOM,!1).y;d!=this.scrollParent&&(this.scrollParent=d,this.scrollAnchorHeight=-1,this.scrollOffset=0);let m=this.getScrollOffset();this.scrollOffset!=m&&(this.
scrollAnchorHeight=-1,this.scrollOffset=m),this.scrolledToBottom=Cc(this.scrollParent||e.win);let g=(this.printing?tg:Zm)(t,this.paddingTop),v=g.top-this.pixelViewport.top,y=g.bottom-this.pixelViewport.
bottom;this.pixelViewport=g;let b=this.pixelViewport.bottom>this.pixelViewport.top&&this.pixelViewport.right>this.pixelViewport.left;if(b!=this.inView&&(this.inView=b,b&&(a=!0)),!this.inView&&!this.scrollTarget&&
!eg(e.dom))return 0;let w=l.width,x=this.contentDOMWidth;if((x!=w||this.editorHeight!=e.scrollDOM.clientHeight)&&(this.contentDOMWidth=l.width,this.editorHeight=e.scrollDOM.clientHeight,h|=16),a){let k=e.
docView.measureVisibleLineHeights(this.viewport);if(r.mustRefreshForHeights(k)&&(o=!0),o||r.lineWrapping&&Math.abs(w-x)>r.charWidth){let{lineHeight:C,charWidth:E,textHeight:L}=e.docView.measureTextSize();
o=C>0&&r.refresh(s,C,E,L,Math.max(5,w/E),k),o&&(e.docView.minWidth=0,h|=16)}v>0&&y>0?c=Math.max(v,y):v<0&&y<0&&(c=Math.min(v,y)),nc();for(let C of this.viewports){let E=C.from==this.viewport.from?k:e.
docView.measureVisibleLineHeights(C),L=this.lineGaps.length&&this.heightOracle.lineWrapping?this.lineGaps:null;this.heightMap=(o?ze.empty().applyChanges(this.stateDeco,q.empty,this.heightOracle,[new rt(
0,0,0,e.state.doc.length)]):this.heightMap).updateHeight(r,0,o,new zo(C.from,E,L))}Gn&&(h|=2)}let S=!this.viewportIsAppropriate(this.viewport,c)||this.scrollTarget&&(this.scrollTarget.range.head<this.
viewport.from||this.scrollTarget.range.head>this.viewport.to);return S&&(h&2&&(h|=this.updateScaler()),this.viewport=this.getViewport(c,this.scrollTarget),h|=this.updateForViewport()),(h&2||S)&&this.updateViewportLines(),
(this.lineGaps.length||this.viewport.to-this.viewport.from>4e3)&&this.updateLineGaps(this.ensureLineGaps(o?[]:this.lineGaps,e)),h|=this.computeVisibleRanges(),this.mustEnforceCursorAssoc&&this.view.hasFocus&&
(this.mustEnforceCursorAssoc=!1,e.docView.enforceCursorAssoc()),h}setMustMeasure(){this.mustMeasureContent||(this.mustMeasureContent=!0)}get visibleTop(){return this.scaler.fromDOM(this.pixelViewport.
top)}get visibleBottom(){return this.scaler.fromDOM(this.pixelViewport.bottom)}getViewport(e,t){let i=.5-Math.max(-.5,Math.min(.5,e/1e3/2)),r=this.heightMap,s=this.heightOracle,{visibleTop:o,visibleBottom:l}=this,
a=new Nn(r.lineAt(o-i*1e3,ne.ByHeight,s,0,0).from,r.lineAt(l+(1-i)*1e3,ne.ByHeight,s,0,0).to);if(t){let{head:h}=t.range;if(h<a.from||h>a.to){let c=Math.min(this.editorHeight,this.pixelViewport.bottom-
this.pixelViewport.top),u=r.lineAt(h,ne.ByPos,s,0,0),f;t.y=="center"?f=(u.top+u.bottom)/2-c/2:t.y=="start"||t.y=="nearest"&&h<a.from?f=u.top:f=u.bottom-c,a=new Nn(r.lineAt(f-1e3/2,ne.ByHeight,s,0,0).from,
r.lineAt(f+c+1e3/2,ne.ByHeight,s,0,0).to)}}return a}mapViewport(e,t){let i=t.mapPos(e.from,-1),r=t.mapPos(e.to,1);return new Nn(this.heightMap.lineAt(i,ne.ByPos,this.heightOracle,0,0).from,this.heightMap.
lineAt(r,ne.ByPos,this.heightOracle,0,0).to)}viewportIsAppropriate({from:e,to:t},i=0){if(!this.inView)return!0;let{top:r}=this.heightMap.lineAt(e,ne.ByPos,this.heightOracle,0,0),{bottom:s}=this.heightMap.
lineAt(t,ne.ByPos,this.heightOracle,0,0),{visibleTop:o,visibleBottom:l}=this;return(e==0||r<=o-Math.max(10,Math.min(-i,250)))&&(t==this.state.doc.length||s>=l+Math.max(10,Math.min(i,250)))&&r>o-2*1e3&&
s<l+2*1e3}mapLineGaps(e,t){if(!e.length||t.empty)return e;let i=[];for(let r of e)t.touchesRange(r.from,r.to)||i.push(new ki(t.mapPos(r.from),t.mapPos(r.to),r.size,r.displaySize));return i}ensureLineGaps(e,t){
let i=this.heightOracle.lineWrapping,r=i?1e4:2e3,s=r>>1,o=r<<1;if(this.defaultTextDirection!=ie.LTR&&!i)return[];let l=[],a=(c,u,f,d)=>{if(u-c<s)return;let m=this.state.selection.main,g=[m.from];m.empty||
g.push(m.to);for(let y of g)if(y>c&&y<u){a(c,y-10,f,d),a(y+10,u,f,d);return}let v=ig(e,y=>y.from>=f.from&&y.to<=f.to&&Math.abs(y.from-c)<s&&Math.abs(y.to-u)<s&&!g.some(b=>y.from<b&&y.to>b));if(!v){if(u<
f.to&&t&&i&&t.visibleRanges.some(w=>w.from<=u&&w.to>=u)){let w=t.moveToLineBoundary(A.cursor(u),!1,!0).head;w>c&&(u=w)}let y=this.gapSize(f,c,u,d),b=i||y<2e6?y:2e6;v=new ki(c,u,y,b)}l.push(v)},h=c=>{if(c.
length<o||c.type!=Be.Text)return;let u=ng(c.from,c.to,this.stateDeco);if(u.total<o)return;let f=this.scrollTarget?this.scrollTarget.range.head:null,d,m;if(i){let g=r/this.heightOracle.lineLength*this.
heightOracle.lineHeight,v,y;if(f!=null){let b=Cr(u,f),w=((this.visibleBottom-this.visibleTop)/2+g)/c.height;v=b-w,y=b+w}else v=(this.visibleTop-c.top-g)/c.height,y=(this.visibleBottom-c.top+g)/c.height;
d=Sr(u,v),m=Sr(u,y)}else{let g=u.total*this.heightOracle.charWidth,v=r*this.heightOracle.charWidth,y=0;if(g>2e6)for(let k of e)k.from>=c.from&&k.from<c.to&&k.size!=k.displaySize&&k.from*this.heightOracle.
charWidth+y<this.pixelViewport.left&&(y=k.size-k.displaySize);let b=this.pixelViewport.left+y,w=this.pixelViewport.right+y,x,S;if(f!=null){let k=Cr(u,f),C=((w-b)/2+v)/g;x=k-C,S=k+C}else x=(b-v)/g,S=(w+
v)/g;d=Sr(u,x),m=Sr(u,S)}d>c.from&&a(c.from,d,c,u),m<c.to&&a(m,c.to,c,u)};for(let c of this.viewportLines)Array.isArray(c.type)?c.type.forEach(h):h(c);return l}gapSize(e,t,i,r){let s=Cr(r,i)-Cr(r,t);return this.
heightOracle.lineWrapping?e.height*s:r.total*this.heightOracle.charWidth*s}updateLineGaps(e){ki.same(e,this.lineGaps)||(this.lineGaps=e,this.lineGapDeco=z.set(e.map(t=>t.draw(this,this.heightOracle.lineWrapping))))}computeVisibleRanges(e){
let t=this.stateDeco;this.lineGaps.length&&(t=t.concat(this.lineGapDeco));let i=[];Q.spans(t,this.viewport.from,this.viewport.to,{span(s,o){i.push({from:s,to:o})},point(){}},20);let r=0;if(i.length!=this.
visibleRanges.length)r=12;else for(let s=0;s<i.length&&!(r&8);s++){let o=this.visibleRanges[s],l=i[s];(o.from!=l.from||o.to!=l.to)&&(r|=4,e&&e.mapPos(o.from,-1)==l.from&&e.mapPos(o.to,1)==l.to||(r|=8))}
return this.visibleRanges=i,r}lineBlockAt(e){return e>=this.viewport.from&&e<=this.viewport.to&&this.viewportLines.find(t=>t.from<=e&&t.to>=e)||mi(this.heightMap.lineAt(e,ne.ByPos,this.heightOracle,0,
0),this.scaler)}lineBlockAtHeight(e){return e>=this.viewportLines[0].top&&e<=this.viewportLines[this.viewportLines.length-1].bottom&&this.viewportLines.find(t=>t.top<=e&&t.bottom>=e)||mi(this.heightMap.
lineAt(this.scaler.fromDOM(e),ne.ByHeight,this.heightOracle,0,0),this.scaler)}getScrollOffset(){return this.scrollParent==this.view.scrollDOM?this.scrollParent.scrollTop*this.scaleY:(this.scrollParent?
this.scrollParent.getBoundingClientRect().top:0)-this.view.contentDOM.getBoundingClientRect().top}scrollAnchorAt(e){let t=this.lineBlockAtHeight(e+12-this.paddingTop);return t.from>=this.viewport.from||
this.viewportLines[0].top-e>200?t:this.viewportLines[0]}elementAtHeight(e){return mi(this.heightMap.blockAt(this.scaler.fromDOM(e),this.heightOracle,0,0),this.scaler)}get docHeight(){return this.scaler.
toDOM(this.heightMap.height)}get contentHeight(){return this.docHeight+this.paddingTop+this.paddingBottom}},Nn=class{constructor(e,t){this.from=e,this.to=t}};function ng(n,e,t){let i=[],r=n,s=0;return Q.
spans(t,n,e,{span(){},point(o,l){o>r&&(i.push({from:r,to:o}),s+=o-r),r=l}},20),r<e&&(i.push({from:r,to:e}),s+=e-r),{total:s,ranges:i}}function Sr({total:n,ranges:e},t){if(t<=0)return e[0].from;if(t>=1)
return e[e.length-1].to;let i=Math.floor(n*t);for(let r=0;;r++){let{from:s,to:o}=e[r],l=o-s;if(i<=l)return s+i;i-=l}}function Cr(n,e){let t=0;for(let{from:i,to:r}of n.ranges){if(e<=r){t+=e-i;break}t+=
r-i}return t/n.total}function ig(n,e){for(let t of n)if(e(t))return t}var Yo={toDOM(n){return n},fromDOM(n){return n},scale:1,eq(n){return n==this}};function rc(n){let e=n.facet(Kr).filter(i=>typeof i!=
"function"),t=n.facet(pl).filter(i=>typeof i!="function");return t.length&&e.push(Q.join(t)),e}var Xo=class n{constructor(e,t){this.scale=e,this.viewports=t}static get(e,t,i){let r=0,s=0,o=0,l=i.map(({
from:h,to:c})=>{let u=t.lineAt(h,ne.ByPos,e,0,0).top,f=t.lineAt(c,ne.ByPos,e,0,0).bottom;return r+=f-u,{from:h,to:c,top:u,bottom:f,domTop:0,domBottom:0}});if(t.height-r<10)return Yo;let a=(7e6-r)/(t.height-
r);for(let h of l)h.domTop=o+(h.top-s)*a,o=h.domBottom=h.domTop+(h.bottom-h.top),s=h.bottom;return new n(a,l)}toDOM(e){for(let t=0,i=0,r=0;;t++){let s=t<this.viewports.length?this.viewports[t]:null;if(!s||
e<s.top)return r+(e-i)*this.scale;if(e<=s.bottom)return s.domTop+(e-s.top);i=s.bottom,r=s.domBottom}}fromDOM(e){for(let t=0,i=0,r=0;;t++){let s=t<this.viewports.length?this.viewports[t]:null;if(!s||e<
s.domTop)return i+(e-r)/this.scale;if(e<=s.domBottom)return s.top+(e-s.domTop);i=s.bottom,r=s.domBottom}}eq(e){return e instanceof n?this.scale==e.scale&&this.viewports.length==e.viewports.length&&this.
viewports.every((t,i)=>t.from==e.viewports[i].from&&t.to==e.viewports[i].to):!1}};function mi(n,e){if(e.scale==1)return n;let t=e.toDOM(n.top),i=e.toDOM(n.bottom);return new it(n.from,n.length,t,i-t,Array.
isArray(n._content)?n._content.map(r=>mi(r,e)):n._content)}var Er=P.define({combine:n=>n.join(" ")}),Jo=P.define({combine:n=>n.indexOf(!0)>-1}),Qo=Ye.newName(),lu=Ye.newName(),au=Ye.newName(),hu={"&li\
ght":"."+lu,"&dark":"."+au};function Zo(n,e,t){return new Ye(e,{finish(i){return/&/.test(i)?i.replace(/&\w*/,r=>{if(r=="&")return n;if(!t||!t[r])throw new RangeError(`Unsupported selector: ${r}`);return t[r]}):
n+" "+i}})}var rg=Zo("."+Qo,{"&":{position:"relative !important",boxSizing:"border-box","&.cm-focused":{outline:"1px dotted #212121"},display:"flex !important",flexDirection:"column"},".cm-scroller":{
display:"flex !important",alignItems:"flex-start !important",fontFamily:"monospace",lineHeight:1.4,height:"100%",overflowX:"auto",position:"relative",zIndex:0,overflowAnchor:"none","--scroll-offset":"",
"& > *":{transform:"translateY(var(--scroll-offset))"}},".cm-content":{margin:0,flexGrow:2,flexShrink:0,display:"block",whiteSpace:"pre",wordWrap:"normal",boxSizing:"border-box",minHeight:"100%",padding:"\
4px 0",outline:"none","&[contenteditable=true]":{WebkitUserModify:"read-write-plaintext-only"}},".cm-lineWrapping":{whiteSpace_fallback:"pre-wrap",whiteSpace:"break-spaces",wordBreak:"break-word",overflowWrap:"\
anywhere",flexShrink:1},"&light .cm-content":{caretColor:"black"},"&dark .cm-content":{caretColor:"white"},".cm-line":{display:"block",padding:"0 2px 0 6px"},".cm-wrapper-partial-top":{borderTopWidth:"\
0 !important",paddingTop:"0 !important"},".cm-layer":{userSelect:"none",position:"absolute",left:0,top:0,contain:"size style","& > *":{position:"absolute"}},"&light .cm-selectionBackground":{background:"\
#d9d9d9"},"&dark .cm-selectionBackground":{background:"#222"},"&light.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":{background:"#d7d4f0"},"&dark.cm-focused > .cm-scroller > \
.cm-selectionLayer .cm-selectionBackground":{background:"#233"},".cm-cursorLayer":{pointerEvents:"none"},"&.cm-focused > .cm-scroller > .cm-cursorLayer":{animation:"steps(1) cm-blink 1.2s infinite"},"\
@keyframes cm-blink":{"0%":{},"50%":{opacity:0},"100%":{}},"@keyframes cm-blink2":{"0%":{},"50%":{opacity:0},"100%":{}},".cm-cursor, .cm-dropCursor":{borderLeft:"1.2px solid black",marginLeft:"-0.6px",
pointerEvents:"none"},".cm-cursor":{display:"none"},"&dark .cm-cursor":{borderLeftColor:"#ddd"},".cm-selectionHandle":{backgroundColor:"currentColor",width:"1.5px",display:"none"},".cm-selectionHandle\
-start::before, .cm-selectionHandle-end::before":{content:'""',backgroundColor:"inherit",borderRadius:"50%",width:"8px",height:"8px",position:"absolute",left:"-3.25px"},".cm-selectionHandle-start::bef\
ore":{top:"-8px"},".cm-selectionHandle-end::before":{bottom:"-8px"},".cm-dropCursor":{position:"absolute"},"&.cm-focused > .cm-scroller > .cm-cursorLayer .cm-cursor":{display:"block"},"&.cm-focused > \
.cm-scroller > .cm-selectionLayer .cm-selectionHandle":{display:"block"},".cm-iso":{unicodeBidi:"isolate"},".cm-announced":{position:"fixed",top:"-10000px"},"@media print":{".cm-announced":{display:"n\
one"}},"&light .cm-activeLine":{backgroundColor:"#cceeff44"},"&dark .cm-activeLine":{backgroundColor:"#99eeff33"},"&light .cm-specialChar":{color:"red"},"&dark .cm-specialChar":{color:"#f78"},".cm-gut\
ters":{flexShrink:0,display:"flex",height:"100%",boxSizing:"border-box",zIndex:200},".cm-gutters-before":{insetInlineStart:0},".cm-gutters-after":{insetInlineEnd:0},"&light .cm-gutters":{backgroundColor:"\
#f5f5f5",color:"#6c6c6c",border:"0px solid #ddd","&.cm-gutters-before":{borderRightWidth:"1px"},"&.cm-gutters-after":{borderLeftWidth:"1px"}},"&dark .cm-gutters":{backgroundColor:"#333338",color:"#ccc"},
".cm-gutter":{display:"flex !important",flexDirection:"column",flexShrink:0,boxSizing:"border-box",minHeight:"100%",overflow:"hidden"},".cm-gutterElement":{boxSizing:"border-box"},".cm-lineNumbers .cm\
-gutterElement":{padding:"0 3px 0 5px",minWidth:"20px",textAlign:"right",whiteSpace:"nowrap"},"&light .cm-activeLineGutter":{backgroundColor:"#e2f2ff"},"&dark .cm-activeLineGutter":{backgroundColor:"#\
222227"},".cm-panels":{boxSizing:"border-box",position:"sticky",left:0,right:0,zIndex:300},"&light .cm-panels":{backgroundColor:"#f5f5f5",color:"black"},".cm-panels-top":{top:"0"},".cm-panels-bottom":{
bottom:"0"},"&light .cm-panels-top":{borderBottom:"1px solid #ddd"},"&light .cm-panels-bottom":{borderTop:"1px solid #ddd"},"&dark .cm-panels":{backgroundColor:"#333338",color:"white"},".cm-dialog":{padding:"\
2px 19px 4px 6px",position:"relative","& label":{fontSize:"80%"}},".cm-dialog-close":{position:"absolute",top:"3px",right:"4px",backgroundColor:"inherit",border:"none",font:"inherit",fontSize:"14px",padding:"\
0"},".cm-tab":{display:"inline-block",overflow:"hidden",verticalAlign:"bottom"},".cm-widgetBuffer":{verticalAlign:"baseline",height:"1em",width:0,display:"inline"},".cm-placeholder":{color:"#888",display:"\
inline-block",verticalAlign:"top",userSelect:"none"},".cm-highlightSpace":{background:"radial-gradient(circle at 50% 55%, #aaa 20%, transparent 0) no-repeat",backgroundSize:".4em",backgroundPosition:"\
calc(min(50%, 0px)) center"},".cm-highlightTab":{backgroundImage:`url('data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="200" height="20"><path stroke="%23888" stroke-width="1" fill="n\
one" d="M1 10H196L190 5M190 15L196 10M197 4L197 16"/></svg>')`,backgroundSize:"auto 100%",backgroundPosition:"right 90%",backgroundRepeat:"no-repeat"},".cm-trailingSpace":{backgroundColor:"#ff332255"},
".cm-button":{verticalAlign:"middle",color:"inherit",fontSize:"70%",padding:".2em 1em",borderRadius:"1px"},"&light .cm-button":{backgroundImage:"linear-gradient(#eff1f5, #d9d9df)",border:"1px solid #8\
88","&:active":{backgroundImage:"linear-gradient(#b4b4b4, #d0d3d6)"}},"&dark .cm-button":{backgroundImage:"linear-gradient(#393939, #111)",border:"1px solid #888","&:active":{backgroundImage:"linear-g\
radient(#111, #333)"}},".cm-textfield":{verticalAlign:"middle",color:"inherit",fontSize:"70%",border:"1px solid silver",padding:".2em .5em"},"&light .cm-textfield":{backgroundColor:"white"},"&dark .cm\
-textfield":{border:"1px solid #555",backgroundColor:"inherit"}},hu),sg={childList:!0,characterData:!0,subtree:!0,attributes:!0,characterDataOldValue:!0},fo=M.ie&&M.ie_version<=11,el=class{constructor(e){
this.view=e,this.active=!1,this.editContext=null,this.selectionRange=new ko,this.selectionChanged=!1,this.delayedFlush=-1,this.resizeTimeout=-1,this.queue=[],this.delayedAndroidKey=null,this.flushingAndroidKey=
-1,this.lastChange=0,this.scrollTargets=[],this.intersection=null,this.resizeScroll=null,this.intersecting=!1,this.gapIntersection=null,this.gaps=[],this.printQuery=null,this.parentCheck=-1,this.dom=e.
contentDOM,this.observer=new MutationObserver(t=>{for(let i of t)this.queue.push(i);(M.ie&&M.ie_version<=11||M.ios&&e.composing)&&t.some(i=>i.type=="childList"&&i.removedNodes.length||i.type=="charact\
erData"&&i.oldValue.length>i.target.nodeValue.length)?this.flushSoon():M.ios&&t.some(i=>i.type=="childList"&&Array.prototype.some.call(i.addedNodes,Fn))?this.flushSoon():this.flush()}),window.EditContext&&
M.android&&e.constructor.EDIT_CONTEXT!==!1&&!(M.chrome&&M.chrome_version<126)&&(this.editContext=new tl(e),e.state.facet(Rt)&&(e.contentDOM.editContext=this.editContext.editContext)),fo&&(this.onCharData=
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
view:i}=this,r=this.selectionRange;if(i.state.facet(Rt)?i.root.activeElement!=this.dom:!gi(this.dom,r))return;let s=r.anchorNode&&i.docView.tile.nearest(r.anchorNode);if(s&&s.isWidget()&&s.widget.ignoreEvent(
e)){t||(this.selectionChanged=!1);return}(M.ie&&M.ie_version<=11||M.android&&M.chrome)&&!i.state.selection.main.empty&&r.focusNode&&yi(r.focusNode,r.focusOffset,r.anchorNode,r.anchorOffset)?this.flushSoon():
this.flush(!1)}readSelectionRange(){let{view:e}=this,t=e.dom.isConnected?Ai(e.root):null;if(!t)return!1;let i=M.safari&&e.root.nodeType==11&&e.root.activeElement==this.dom&&og(this.view,t)||t;if(!i||this.
selectionRange.eq(i))return!1;let r=gi(this.dom,i);return r&&!this.selectionChanged&&e.inputState.lastFocusTime>Date.now()-200&&e.inputState.lastTouchTime<Date.now()-300&&Qp(this.dom,i)&&this.view.updateState==
0?(this.view.inputState.lastFocusTime=0,e.docView.updateSelection(),!1):(this.selectionRange.setRange(i),r&&(this.selectionChanged=!0),!0)}setSelectionRange(e,t){this.selectionRange.set(e.node,e.offset,
t.node,t.offset),this.selectionChanged=!1}clearSelectionRange(){this.selectionRange.set(null,0,null,0)}listenForScroll(){this.parentCheck=-1;let e=0,t=null;for(let i=this.dom;i;)if(we(i))!t&&e<this.scrollTargets.
length&&this.scrollTargets[e]==i?e++:t||(t=this.scrollTargets.slice(0,e)),t&&t.push(i),i=i.assignedSlot||i.parentNode;else if(i.nodeType==11)i=i.host;else break;if(e<this.scrollTargets.length&&!t&&(t=
this.scrollTargets.slice(0,e)),t){for(let i of this.scrollTargets)i.removeEventListener("scroll",this.onScroll),i.removeEventListener("scrollend",this.onScrollEnd);for(let i of this.scrollTargets=t)i.
addEventListener("scroll",this.onScroll),i.addEventListener("scrollend",this.onScrollEnd)}}ignore(e){if(!this.active)return e();try{return this.stop(),e()}finally{this.start(),this.clear()}}start(){this.
active||(this.observer.observe(this.dom,sg),fo&&this.dom.addEventListener("DOMCharacterDataModified",this.onCharData),this.active=!0)}stop(){this.active&&(this.active=!1,this.observer.disconnect(),fo&&
this.dom.removeEventListener("DOMCharacterDataModified",this.onCharData))}clear(){this.processRecords(),this.queue.length=0,this.selectionChanged=!1}delayAndroidKey(e,t){var i;if(!this.delayedAndroidKey){
let r=()=>{let s=this.delayedAndroidKey;s&&(this.clearDelayedAndroidKey(),this.view.inputState.lastKeyCode=s.keyCode,this.view.inputState.lastKeyTime=Date.now(),!this.flush()&&s.force&&Vn(this.dom,s.key,
s.keyCode))};this.flushingAndroidKey=this.view.win.requestAnimationFrame(r)}(!this.delayedAndroidKey||e=="Enter")&&(this.delayedAndroidKey={key:e,keyCode:t,force:this.lastChange<Date.now()-50||!!(!((i=
this.delayedAndroidKey)===null||i===void 0)&&i.force)})}clearDelayedAndroidKey(){this.win.cancelAnimationFrame(this.flushingAndroidKey),this.delayedAndroidKey=null,this.flushingAndroidKey=-1}flushSoon(){
this.delayedFlush<0&&(this.delayedFlush=this.view.win.requestAnimationFrame(()=>{this.delayedFlush=-1,this.flush()}))}clearDelayedFlush(){this.delayedFlush>=0&&(this.view.win.cancelAnimationFrame(this.
delayedFlush),this.delayedFlush=-1)}forceFlush(){this.clearDelayedFlush(),this.flush()}pendingRecords(){for(let e of this.observer.takeRecords())this.queue.push(e);return this.queue}processRecords(){let e=this.
pendingRecords();e.length&&(this.queue=[],this.view.viewState.setMustMeasure());let t=-1,i=-1,r=!1;for(let s of e){let o=this.readMutation(s);o&&(o.typeOver&&(r=!0),t==-1?{from:t,to:i}=o:(t=Math.min(o.
from,t),i=Math.max(o.to,i)))}return{from:t,to:i,typeOver:r}}readChange(){let{from:e,to:t,typeOver:i}=this.processRecords(),r=this.selectionChanged&&gi(this.dom,this.selectionRange);if(e<0&&!r)return null;
e>-1&&(this.lastChange=Date.now()),this.view.inputState.lastFocusTime=0,this.selectionChanged=!1;let s=new Fo(this.view,e,t,i);return this.view.docView.domChanged={newSel:s.newSel?s.newSel.main:null},
s}flush(e=!0){if(this.delayedFlush>=0||this.delayedAndroidKey)return!1;e&&this.readSelectionRange();let t=this.selectionChanged,i=this.readChange();if(!i)return this.view.requestMeasure(),!1;let r=this.
view.state;M.android&&M.chrome&&!i.domChanged&&i.newSel&&(i.newSel.main.from==r.selection.main.from||i.newSel.main.to==r.selection.main.to)&&this.view.inputState.scheduleAndroidSelectionEnd();let s=Xc(
this.view,i);return this.view.state==r&&(i.domChanged||t)&&this.view.update([]),s}readMutation(e){let t=this.view.docView.tile.nearest(e.target);if(!t||t.isWidget())return null;if(t.markDirty(e.type==
"attributes"),e.type=="childList"){let i=sc(t,e.previousSibling||e.target.previousSibling,-1),r=sc(t,e.nextSibling||e.target.nextSibling,1);return{from:i?t.posAfter(i):t.posAtStart,to:r?t.posBefore(r):
t.posAtEnd,typeOver:!1}}else return e.type=="characterData"?{from:t.posAtStart,to:t.posAtEnd,typeOver:e.target.nodeValue==e.oldValue}:null}setWindow(e){e!=this.win&&(this.removeWindowListeners(this.win),
this.win=e,this.addWindowListeners(this.win))}addWindowListeners(e){e.addEventListener("resize",this.onResize),this.printQuery?this.printQuery.addEventListener?this.printQuery.addEventListener("change",
this.onPrint):this.printQuery.addListener(this.onPrint):e.addEventListener("beforeprint",this.onPrint),e.addEventListener("scroll",this.onScroll),e.addEventListener("scrollend",this.onScrollEnd),e.document.
addEventListener("selectionchange",this.onSelectionChange)}removeWindowListeners(e){e.removeEventListener("scroll",this.onScroll),e.removeEventListener("scrollend",this.onScrollEnd),e.removeEventListener(
"resize",this.onResize),this.printQuery?this.printQuery.removeEventListener?this.printQuery.removeEventListener("change",this.onPrint):this.printQuery.removeListener(this.onPrint):e.removeEventListener(
"beforeprint",this.onPrint),e.document.removeEventListener("selectionchange",this.onSelectionChange)}update(e){this.editContext&&(this.editContext.update(e),e.startState.facet(Rt)!=e.state.facet(Rt)&&
(e.view.contentDOM.editContext=e.state.facet(Rt)?this.editContext.editContext:null))}destroy(){var e,t,i;this.stop(),(e=this.intersection)===null||e===void 0||e.disconnect(),(t=this.gapIntersection)===
null||t===void 0||t.disconnect(),(i=this.resizeScroll)===null||i===void 0||i.disconnect();for(let r of this.scrollTargets)r.removeEventListener("scroll",this.onScroll),r.removeEventListener("scrollend",
this.onScrollEnd);this.removeWindowListeners(this.win),clearTimeout(this.parentCheck),clearTimeout(this.resizeTimeout),this.win.cancelAnimationFrame(this.delayedFlush),this.win.cancelAnimationFrame(this.
flushingAndroidKey),this.editContext&&(this.view.contentDOM.editContext=null,this.editContext.destroy())}};function sc(n,e,t){for(;e;){let i=ae.get(e);if(i&&i.parent==n)return i;let r=e.parentNode;e=r!=
n.dom?r:t>0?e.nextSibling:e.previousSibling}return null}function oc(n,e){let t=e.startContainer,i=e.startOffset,r=e.endContainer,s=e.endOffset,o=n.docView.domAtPos(n.state.selection.main.anchor,1);return yi(
o.node,o.offset,r,s)&&([t,i,r,s]=[r,s,t,i]),{anchorNode:t,anchorOffset:i,focusNode:r,focusOffset:s}}function og(n,e){if(e.getComposedRanges){let r=e.getComposedRanges(n.root)[0];if(r)return oc(n,r)}let t=null;
function i(r){r.preventDefault(),r.stopImmediatePropagation(),t=r.getTargetRanges()[0]}return n.contentDOM.addEventListener("beforeinput",i,!0),n.dom.ownerDocument.execCommand("indent"),n.contentDOM.removeEventListener(
"beforeinput",i,!0),t?oc(n,t):null}var tl=class{constructor(e){this.from=0,this.to=0,this.pendingContextChange=null,this.handlers=Object.create(null),this.composing=null,this.resetRange(e.state);let t=this.
editContext=new window.EditContext({text:e.state.doc.sliceString(this.from,this.to),selectionStart:this.toContextPos(Math.max(this.from,Math.min(this.to,e.state.selection.main.anchor))),selectionEnd:this.
toContextPos(e.state.selection.main.head)});this.handlers.textupdate=i=>{let r=e.state.selection.main,{anchor:s,head:o}=r,l=this.toEditorPos(i.updateRangeStart),a=this.toEditorPos(i.updateRangeEnd);e.
inputState.composing>=0&&!this.composing&&(this.composing={contextBase:i.updateRangeStart,editorBase:l,drifted:!1});let h=a-l>i.text.length;l==this.from&&s<this.from?l=s:a==this.to&&s>this.to&&(a=s);let c=Jc(
e.state.sliceDoc(l,a),i.text,(h?r.from:r.to)-l,h?"end":null);if(!c){let f=A.single(this.toEditorPos(i.selectionStart),this.toEditorPos(i.selectionEnd));Vo(f,r)||e.dispatch({selection:f,userEvent:"sele\
ct"});return}let u={from:c.from+l,to:c.toA+l,insert:q.of(i.text.slice(c.from,c.toB).split(`
`))};if((M.mac||M.android)&&u.from==o-1&&/^\. ?$/.test(i.text)&&e.contentDOM.getAttribute("autocorrect")=="off"&&(u={from:l,to:a,insert:q.of([i.text.replace("."," ")])}),this.pendingContextChange=u,!e.
state.readOnly){let f=this.to-this.from+(u.to-u.from+u.insert.length);gl(e,u,A.single(this.toEditorPos(i.selectionStart,f),this.toEditorPos(i.selectionEnd,f)))}this.pendingContextChange&&(this.revertPending(
e.state),this.setSelection(e.state)),u.from<u.to&&!u.insert.length&&e.inputState.composing>=0&&!/[\\p{Alphabetic}\\p{Number}_]/.test(t.text.slice(Math.max(0,i.updateRangeStart-1),Math.min(t.text.length,
i.updateRangeStart+1)))&&this.handlers.compositionend(i)},this.handlers.characterboundsupdate=i=>{let r=[],s=null;for(let o=this.toEditorPos(i.rangeStart),l=this.toEditorPos(i.rangeEnd);o<l;o++){let a=e.
coordsForChar(o);s=a&&new DOMRect(a.left,a.top,a.right-a.left,a.bottom-a.top)||s||new DOMRect,r.push(s)}t.updateCharacterBounds(i.rangeStart,r)},this.handlers.textformatupdate=i=>{let r=[];for(let s of i.
getTextFormats()){let o=s.underlineStyle,l=s.underlineThickness;if(!/none/i.test(o)&&!/none/i.test(l)){let a=this.toEditorPos(s.rangeStart),h=this.toEditorPos(s.rangeEnd);if(a<h){let c=`text-decoratio\
n: underline ${/^[a-z]/.test(o)?o+" ":o=="Dashed"?"dashed ":o=="Squiggle"?"wavy ":""}${/thin/i.test(l)?1:2}px`;r.push(z.mark({attributes:{style:c}}).range(a,h))}}}e.dispatch({effects:Hc.of(z.set(r))})},
this.handlers.compositionstart=()=>{e.inputState.composing<0&&(e.inputState.composing=0,e.inputState.compositionFirstChange=!0)},this.handlers.compositionend=()=>{if(e.inputState.composing=-1,e.inputState.
compositionFirstChange=null,this.composing){let{drifted:i}=this.composing;this.composing=null,i&&this.reset(e.state)}};for(let i in this.handlers)t.addEventListener(i,this.handlers[i]);this.measureReq=
{read:i=>{let r=Ai(i.root);r&&r.rangeCount&&this.editContext.updateSelectionBounds(r.getRangeAt(0).getBoundingClientRect())}}}applyEdits(e){let t=0,i=!1,r=this.pendingContextChange;return e.changes.iterChanges(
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
I=class n{get state(){return this.viewState.state}get viewport(){return this.viewState.viewport}get visibleRanges(){return this.viewState.visibleRanges}get inView(){return this.viewState.inView}get composing(){
return!!this.inputState&&this.inputState.composing>0}get compositionStarted(){return!!this.inputState&&this.inputState.composing>=0}get root(){return this._root}get win(){return this.dom.ownerDocument.
defaultView||window}constructor(e={}){var t;this.plugins=[],this.pluginMap=new Map,this.editorAttrs={},this.contentAttrs={},this.bidiCache=[],this.destroyed=!1,this.updateState=2,this.measureScheduled=
-1,this.measureRequests=[],this.clearAnnouncement=-1,this.contentDOM=document.createElement("div"),this.scrollDOM=document.createElement("div"),this.scrollDOM.tabIndex=-1,this.scrollDOM.className="cm-\
scroller",this.scrollDOM.appendChild(this.contentDOM),this.announceDOM=document.createElement("div"),this.announceDOM.className="cm-announced",this.announceDOM.setAttribute("aria-live","polite"),this.
dom=document.createElement("div"),this.dom.appendChild(this.announceDOM),this.dom.appendChild(this.scrollDOM),e.parent&&e.parent.appendChild(this.dom);let{dispatch:i}=e;this.dispatchTransactions=e.dispatchTransactions||
i&&(r=>r.forEach(s=>i(s,this)))||(r=>this.update(r)),this.dispatch=this.dispatch.bind(this),this._root=e.root||Jp(e.parent)||document,this.viewState=new Fr(this,e.state||oe.create(e)),e.scrollTo&&e.scrollTo.
is(br)&&(this.viewState.scrollTarget=e.scrollTo.value.clip(this.viewState.state)),this.plugins=this.state.facet(Pn).map(r=>new bi(r));for(let r of this.plugins)r.update(this);this.observer=new el(this),
this.inputState=new Ho(this),this.inputState.ensureHandlers(this.plugins),this.docView=new Nr(this),this.mountStyles(),this.updateAttrs(),this.updateState=0,this.requestMeasure(),!((t=document.fonts)===
null||t===void 0)&&t.ready&&document.fonts.ready.then(()=>{this.viewState.mustMeasureContent="refresh",this.requestMeasure()})}dispatch(...e){let t=e.length==1&&e[0]instanceof ve?e:e.length==1&&Array.
isArray(e[0])?e[0]:[this.state.update(...e)];this.dispatchTransactions(t,this)}update(e){if(this.updateState!=0)throw new Error("Calls to EditorView.update are not allowed while an update is in progre\
ss");let t=!1,i=!1,r,s=this.state;for(let f of e){if(f.startState!=s)throw new RangeError("Trying to update state with a transaction that doesn't start from the previous state.");s=f.state}if(this.destroyed){
this.viewState.state=s;return}let o=this.hasFocus,l=0,a=null;e.some(f=>f.annotation(iu))?(this.inputState.notifiedFocused=o,l=1):o!=this.inputState.notifiedFocused&&(this.inputState.notifiedFocused=o,
a=ru(s,o),a||(l=1));let h=this.observer.delayedAndroidKey,c=null;if(h?(this.observer.clearDelayedAndroidKey(),c=this.observer.readChange()):this.observer.delayedFlush>-1?(this.observer.clearDelayedFlush(),
c=this.observer.readChange()):this.observer.clear(),(c&&!this.state.doc.eq(s.doc)||!this.state.selection.eq(s.selection))&&(c=null),s.facet(oe.phrases)!=this.state.facet(oe.phrases))return this.setState(
s);r=Dr.create(this,s,e),r.flags|=l;let u=this.viewState.scrollTarget;try{this.updateState=2;for(let f of e){if(u&&(u=u.map(f.changes)),f.scrollIntoView){let{main:d}=f.state.selection,{x:m,y:g}=this.state.
facet(n.cursorScrollMargin);u=new wi(d.empty?d:A.cursor(d.head,d.head>d.anchor?-1:1),"nearest","nearest",g,m)}for(let d of f.effects)d.is(br)&&(u=d.value.clip(this.state))}this.viewState.update(r,u),this.
bidiCache=Vr.update(this.bidiCache,r.changes),r.empty||(this.updatePlugins(r),this.inputState.update(r)),t=this.docView.update(r),this.state.facet(pi)!=this.styleModules&&this.mountStyles(),i=this.updateAttrs(),
this.showAnnouncements(e),this.docView.updateSelection(t,e.some(f=>f.isUserEvent("select.pointer")))}finally{this.updateState=0}if(r.startState.facet(Er)!=r.state.facet(Er)&&this.viewState.setMustMeasure(),
(t||i||u||this.viewState.mustEnforceCursorAssoc||this.viewState.mustMeasureContent)&&this.requestMeasure(),t&&this.docViewUpdate(),!r.empty)for(let f of this.state.facet(Ao))try{f(r)}catch(d){$e(this.
state,d,"update listener")}(a||c)&&Promise.resolve().then(()=>{a&&this.state==a.startState&&this.dispatch(a),c&&!Xc(this,c)&&h.force&&Vn(this.contentDOM,h.key,h.keyCode)})}setState(e){var t;if(this.updateState!=
0)throw new Error("Calls to EditorView.setState are not allowed while an update is in progress");if(this.destroyed){this.viewState.state=e;return}this.updateState=2;let i=this.hasFocus;try{for(let r of this.
plugins)r.destroy(this);this.measureRequests=[],this.viewState=new Fr(this,e),this.plugins=e.facet(Pn).map(r=>new bi(r)),this.pluginMap.clear();for(let r of this.plugins)r.update(this);this.docView.destroy(),
this.docView=new Nr(this),this.inputState.ensureHandlers(this.plugins),(t=this.inputState.mouseSelection)===null||t===void 0||t.destroy(),this.inputState.draggedContent=null,this.mountStyles(),this.updateAttrs(),
this.bidiCache=[]}finally{this.updateState=0}i&&this.focus(),this.requestMeasure()}updatePlugins(e){let t=e.startState.facet(Pn),i=e.state.facet(Pn);if(t!=i){let r=[];for(let s of i){let o=t.indexOf(s);
if(o<0)r.push(new bi(s));else{let l=this.plugins[o];l.mustUpdate=e,r.push(l)}}for(let s of this.plugins)s.mustUpdate!=e&&s.destroy(this);this.plugins=r,this.pluginMap.clear()}else for(let r of this.plugins)
r.mustUpdate=e;for(let r=0;r<this.plugins.length;r++)this.plugins[r].update(this);t!=i&&this.inputState.ensureHandlers(this.plugins)}docViewUpdate(){for(let e of this.plugins){let t=e.value;if(t&&t.docViewUpdate)
try{t.docViewUpdate(this)}catch(i){$e(this.state,i,"doc view update listener")}}}measure(e=!0){if(this.destroyed)return;if(this.measureScheduled>-1&&this.win.cancelAnimationFrame(this.measureScheduled),
this.observer.delayedAndroidKey){this.measureScheduled=-1,this.requestMeasure();return}this.measureScheduled=0,e&&this.observer.forceFlush();let t=null,i=this.viewState.scrollParent,r=this.viewState.getScrollOffset(),
{scrollAnchorPos:s,scrollAnchorHeight:o,scaleY:l}=this.viewState;Math.abs(r-this.viewState.scrollOffset)>1&&(o=-1),this.viewState.scrollAnchorHeight=-1;try{for(let a=0;;a++){if(o<0){if(Cc(i||this.win))
s=-1,o=this.viewState.heightMap.height/this.viewState.scaleY;else{let m=this.viewState.scrollAnchorAt(r);s=m.from,o=m.top}l=this.viewState.scaleY}this.updateState=1;let h=this.viewState.measure();if(!h&&
!this.measureRequests.length&&this.viewState.scrollTarget==null)break;if(a>5){console.warn(this.measureRequests.length?"Measure loop restarted more than 5 times":"Viewport failed to stabilize");break}
let c=[];h&4||([this.measureRequests,c]=[c,this.measureRequests]);let u=c.map(m=>{try{return m.read(this)}catch(g){return $e(this.state,g),lc}}),f=Dr.create(this,this.state,[]),d=!1;f.flags|=h,t?t.flags|=
h:t=f,this.updateState=2,f.empty||(this.updatePlugins(f),this.inputState.update(f),this.updateAttrs(),d=this.docView.update(f),d&&this.docViewUpdate());for(let m=0;m<c.length;m++)if(u[m]!=lc)try{let g=c[m];
g.write&&g.write(u[m],this)}catch(g){$e(this.state,g)}if(d&&this.docView.updateSelection(!0),!f.viewportChanged&&this.measureRequests.length==0){if(this.viewState.editorHeight)if(this.viewState.scrollTarget){
this.docView.scrollIntoView(this.viewState.scrollTarget),this.viewState.scrollTarget=null,o=-1;continue}else{let g=(s<0?this.viewState.heightMap.height:this.viewState.lineBlockAt(s).top)/this.viewState.
scaleY-o/l;if((g>1||g<-1)&&(i==this.scrollDOM||this.hasFocus||Math.max(this.inputState.lastWheelEvent,this.inputState.lastTouchTime)>Date.now()-100)){r=r+g,M.ios&&this.inputState.lastIOSMomentumScroll>
Date.now()-100?this.inputState.offsetContentBy(g,i):i?s<0?i.scrollTop=i.scrollHeight:i.scrollTop+=g:this.win.scrollBy(0,g),o=-1;continue}}break}}}finally{this.updateState=0,this.measureScheduled=-1}if(t&&
!t.empty)for(let a of this.state.facet(Ao))a(t)}get themeClasses(){return Qo+" "+(this.state.facet(Jo)?au:lu)+" "+this.state.facet(Er)}updateAttrs(){let e=ac(this,Wc,{class:"cm-editor"+(this.hasFocus?
" cm-focused ":" ")+this.themeClasses}),t={spellcheck:"false",autocorrect:"off",autocapitalize:"off",writingsuggestions:"false",translate:"no",contenteditable:this.state.facet(Rt)?"true":"false",class:"\
cm-content",style:`${M.tabSize}: ${this.state.tabSize}`,role:"textbox","aria-multiline":"true"};this.state.readOnly&&(t["aria-readonly"]="true"),ac(this,dl,t);let i=this.observer.ignore(()=>{let r=Hh(
this.contentDOM,this.contentAttrs,t),s=Hh(this.dom,this.editorAttrs,e);return r||s});return this.editorAttrs=e,this.contentAttrs=t,i}showAnnouncements(e){let t=!0;for(let i of e)for(let r of i.effects)
if(r.is(n.announce)){t&&(this.announceDOM.textContent="",this.win.clearTimeout(this.clearAnnouncement),this.clearAnnouncement=this.win.setTimeout(()=>{this.announceDOM.textContent="\xA0"},200),t=!1);let s=this.
announceDOM.appendChild(document.createElement("div"));s.textContent=r.value}}mountStyles(){this.styleModules=this.state.facet(pi);let e=this.state.facet(n.cspNonce);Ye.mount(this.root,this.styleModules.
concat(rg).reverse(),e?{nonce:e}:void 0)}readMeasured(){if(this.updateState==2)throw new Error("Reading the editor layout isn't allowed during an update");this.updateState==0&&this.measureScheduled>-1&&
this.measure(!1)}requestMeasure(e){if(this.measureScheduled<0&&(this.measureScheduled=this.win.requestAnimationFrame(()=>this.measure())),e){if(this.measureRequests.indexOf(e)>-1)return;if(e.key!=null){
for(let t=0;t<this.measureRequests.length;t++)if(this.measureRequests[t].key===e.key){this.measureRequests[t]=e;return}}this.measureRequests.push(e)}}plugin(e){let t=this.pluginMap.get(e);return(t===void 0||
t&&t.plugin!=e)&&this.pluginMap.set(e,t=this.plugins.find(i=>i.plugin==e)||null),t&&t.update(this).value}get documentTop(){return this.contentDOM.getBoundingClientRect().top+this.viewState.paddingTop}get documentPadding(){
return{top:this.viewState.paddingTop,bottom:this.viewState.paddingBottom}}get scaleX(){return this.viewState.scaleX}get scaleY(){return this.viewState.scaleY}elementAtHeight(e){return this.readMeasured(),
this.viewState.elementAtHeight(e)}lineBlockAtHeight(e){return this.readMeasured(),this.viewState.lineBlockAtHeight(e)}get viewportLineBlocks(){return this.viewState.viewportLines}lineBlockAt(e){return this.
viewState.lineBlockAt(e)}get contentHeight(){return this.viewState.contentHeight}moveByChar(e,t,i){return uo(this,e,Uh(this,e,t,i))}moveByGroup(e,t){return uo(this,e,Uh(this,e,t,i=>_m(this,e.head,i)))}visualLineSide(e,t){
return t?A.cursor(e.to,1):A.cursor(e.from,-1)}moveToLineBoundary(e,t,i=!0){return Tm(this,e,t,i)}moveVertically(e,t,i){return uo(this,e,Mm(this,e,t,i))}domAtPos(e,t=1){return this.docView.domAtPos(e,t)}posAtDOM(e,t=0){
return this.docView.posFromDOM(e,t)}posAtCoords(e,t=!0){this.readMeasured();let i=Lo(this,e,t);return i&&i.pos}posAndSideAtCoords(e,t=!0){return this.readMeasured(),Lo(this,e,t)}coordsAtPos(e,t=1){this.
readMeasured();let i=this.state.doc.lineAt(e),r=this.bidiSpans(i),s=r[Qe.find(r,e-i.from,-1,t)];return i.length&&(e==i.from&&t<0||e==i.to&&t>0)&&s.dir!=this.textDirectionAt(i.from)&&(e==i.to?(e=i.from+
s.from,t=1):(e=i.from+s.to,t=-1)),this.docView.coordsAt(e,t,s.dir==ie.RTL)}coordsForChar(e){return this.readMeasured(),this.docView.coordsForChar(e)}get defaultCharacterWidth(){return this.viewState.heightOracle.
charWidth}get defaultLineHeight(){return this.viewState.heightOracle.lineHeight}get textDirection(){return this.viewState.defaultTextDirection}textDirectionAt(e){return!this.state.facet(Fc)||e<this.viewport.
from||e>this.viewport.to?this.textDirection:(this.readMeasured(),this.docView.textDirectionAt(e))}get lineWrapping(){return this.viewState.heightOracle.lineWrapping}bidiSpans(e){if(e.length>lg)return Oc(
e.length);let t=this.textDirectionAt(e.from),i;for(let s of this.bidiCache)if(s.from==e.from&&s.dir==t&&(s.fresh||Mc(s.isolates,i=$h(this,e))))return s.order;i||(i=$h(this,e));let r=sm(e.text,t,i);return this.
bidiCache.push(new Vr(e.from,e.to,t,i,!0,r)),r}get hasFocus(){var e;return(this.dom.ownerDocument.hasFocus()||M.safari&&((e=this.inputState)===null||e===void 0?void 0:e.lastContextMenu)>Date.now()-3e4)&&
this.root.activeElement==this.contentDOM}focus(){this.observer.ignore(()=>{Sc(this.contentDOM),this.docView.updateSelection()})}setRoot(e){this._root!=e&&(this._root=e,this.observer.setWindow((e.nodeType==
9?e:e.ownerDocument).defaultView||window),this.mountStyles())}destroy(){this.root.activeElement==this.contentDOM&&this.contentDOM.blur();for(let e of this.plugins)e.destroy(this);this.plugins=[],this.
inputState.destroy(),this.docView.destroy(),this.dom.remove(),this.observer.destroy(),this.win.clearTimeout(this.clearAnnouncement),this.measureScheduled>-1&&this.win.cancelAnimationFrame(this.measureScheduled),
this.destroyed=!0}static scrollIntoView(e,t={}){var i,r,s,o;return br.of(new wi(typeof e=="number"?A.cursor(e):e,(i=t.y)!==null&&i!==void 0?i:"nearest",(r=t.x)!==null&&r!==void 0?r:"nearest",(s=t.yMargin)!==
null&&s!==void 0?s:5,(o=t.xMargin)!==null&&o!==void 0?o:5))}scrollSnapshot(){let{scrollTop:e,scrollLeft:t}=this.scrollDOM,i=this.viewState.scrollAnchorAt(e);return br.of(new wi(A.cursor(i.from),"start",
"start",i.top-e,t,!0))}setTabFocusMode(e){e==null?this.inputState.tabFocusMode=this.inputState.tabFocusMode<0?0:-1:typeof e=="boolean"?this.inputState.tabFocusMode=e?0:-1:this.inputState.tabFocusMode!=
0&&(this.inputState.tabFocusMode=Date.now()+e)}static domEventHandlers(e){return Ie.define(()=>({}),{eventHandlers:e})}static domEventObservers(e){return Ie.define(()=>({}),{eventObservers:e})}static theme(e,t){
let i=Ye.newName(),r=[Er.of(i),pi.of(Zo(`.${i}`,e))];return t&&t.dark&&r.push(Jo.of(!0)),r}static baseTheme(e){return On.lowest(pi.of(Zo("."+Qo,e,hu)))}static findFromDOM(e){var t;let i=e.querySelector(
".cm-content"),r=i&&ae.get(i)||ae.get(e);return((t=r?.root)===null||t===void 0?void 0:t.view)||null}};I.styleModule=pi;I.inputHandler=Bc;I.clipboardInputFilter=ul;I.clipboardOutputFilter=fl;I.scrollHandler=
Vc;I.focusChangeEffect=Ic;I.perLineTextDirection=Fc;I.exceptionSink=Lc;I.updateListener=Ao;I.editable=Rt;I.mouseSelectionStyle=Nc;I.dragMovesSelection=Pc;I.clickAddsSelectionRange=Dc;I.decorations=Kr;
I.blockWrappers=jc;I.outerDecorations=pl;I.atomicRanges=Mi;I.bidiIsolatedRanges=$c;I.cursorScrollMargin=P.define({combine:n=>{let e=5,t=5;for(let i of n)typeof i=="number"?e=t=i:{x:e,y:t}=i;return{x:e,
y:t}}});I.coveredMargins=Uc;I.scrollMargins=qc;I.darkTheme=Jo;I.cspNonce=P.define({combine:n=>n.length?n[0]:""});I.contentAttributes=dl;I.editorAttributes=Wc;I.lineWrapping=I.contentAttributes.of({class:"\
cm-lineWrapping"});I.announce=X.define();var lg=4096,lc={},Vr=class n{constructor(e,t,i,r,s,o){this.from=e,this.to=t,this.dir=i,this.isolates=r,this.fresh=s,this.order=o}static update(e,t){if(t.empty&&
!e.some(s=>s.fresh))return e;let i=[],r=e.length?e[e.length-1].dir:ie.LTR;for(let s=Math.max(0,e.length-10);s<e.length;s++){let o=e[s];o.dir==r&&!t.touchesRange(o.from,o.to)&&i.push(new n(t.mapPos(o.from,
1),t.mapPos(o.to,-1),o.dir,o.isolates,!1,o.order))}return i}};function ac(n,e,t){for(let i=n.state.facet(e),r=i.length-1;r>=0;r--){let s=i[r],o=typeof s=="function"?s(n):s;o&&Gr(o,t)}return t}var ag=M.
mac?"mac":M.windows?"win":M.linux?"linux":"key";function hg(n,e){let t=n.split(/-(?!$)/),i=t[t.length-1];i=="Space"&&(i=" ");let r,s,o,l;for(let a=0;a<t.length-1;++a){let h=t[a];if(/^(cmd|meta|m)$/i.test(
h))l=!0;else if(/^a(lt)?$/i.test(h))r=!0;else if(/^(c|ctrl|control)$/i.test(h))s=!0;else if(/^s(hift)?$/i.test(h))o=!0;else if(/^mod$/i.test(h))e=="mac"?l=!0:s=!0;else throw new Error("Unrecognized mo\
difier name: "+h)}return r&&(i="Alt-"+i),s&&(i="Ctrl-"+i),l&&(i="Meta-"+i),o&&(i="Shift-"+i),i}function Ar(n,e,t){return e.altKey&&(n="Alt-"+n),e.ctrlKey&&(n="Ctrl-"+n),e.metaKey&&(n="Meta-"+n),t!==!1&&
e.shiftKey&&(n="Shift-"+n),n}var cg=On.default(I.domEventHandlers({keydown(n,e){return pg(ug(e.state),n,e,"editor")}})),vl=P.define({enables:cg}),hc=new WeakMap;function ug(n){let e=n.facet(vl),t=hc.get(
e);return t||hc.set(e,t=dg(e.reduce((i,r)=>i.concat(r),[]))),t}var Ht=null,fg=4e3;function dg(n,e=ag){let t=Object.create(null),i=Object.create(null),r=(o,l)=>{let a=i[o];if(a==null)i[o]=l;else if(a!=l)throw new Error("Key binding "+o+" is used both as a regular \
binding and as a multi-stroke prefix")},s=(o,l,a,h,c)=>{var u,f;let d=t[o]||(t[o]=Object.create(null)),m=l.split(/ (?!$)/).map(y=>hg(y,e));for(let y=1;y<m.length;y++){let b=m.slice(0,y).join(" ");r(b,
!0),d[b]||(d[b]={preventDefault:!0,stopPropagation:!1,run:[w=>{let x=Ht={view:w,prefix:b,scope:o};return setTimeout(()=>{Ht==x&&(Ht=null)},fg),!0}]})}let g=m.join(" ");r(g,!1);let v=d[g]||(d[g]={preventDefault:!1,
stopPropagation:!1,run:((f=(u=d._any)===null||u===void 0?void 0:u.run)===null||f===void 0?void 0:f.slice())||[]});a&&v.run.push(a),h&&(v.preventDefault=!0),c&&(v.stopPropagation=!0)};for(let o of n){let l=o.
scope?o.scope.split(" "):["editor"];if(o.any)for(let h of l){let c=t[h]||(t[h]=Object.create(null));c._any||(c._any={preventDefault:!1,stopPropagation:!1,run:[]});let{any:u}=o;for(let f in c)c[f].run.
push(d=>u(d,nl))}let a=o[e]||o.key;if(a)for(let h of l)s(h,a,o.run,o.preventDefault,o.stopPropagation),o.shift&&s(h,"Shift-"+a,o.shift,o.preventDefault,o.stopPropagation)}return t}var nl=null;function pg(n,e,t,i){
nl=e;let r=Lh(e),s=yh(r,0),o=wh(s)==r.length&&r!=" ",l="",a=!1,h=!1,c=!1;Ht&&Ht.view==t&&Ht.scope==i&&(l=Ht.prefix+" ",Zc.indexOf(e.keyCode)<0&&(h=!0,Ht=null));let u=new Set,f=v=>{if(v){for(let y of v.
run)if(!u.has(y)&&(u.add(y),y(t)))return v.stopPropagation&&(c=!0),!0;v.preventDefault&&(v.stopPropagation&&(c=!0),h=!0)}return!1},d=n[i],m,g;return d&&(f(d[l+Ar(r,e,!o)])?a=!0:o&&(e.altKey||e.metaKey||
e.ctrlKey)&&!(M.windows&&e.ctrlKey&&e.altKey)&&!(M.mac&&e.altKey&&!(e.ctrlKey||e.metaKey))&&(m=Ot[e.keyCode])&&m!=r?(f(d[l+Ar(m,e,!0)])||e.shiftKey&&(g=Rn[e.keyCode])!=r&&g!=m&&f(d[l+Ar(g,e,!1)]))&&(a=
!0):o&&e.shiftKey&&f(d[l+Ar(r,e,!0)])&&(a=!0),!a&&f(d._any)&&(a=!0)),h&&(a=!0),a&&c&&e.stopPropagation(),nl=null,a}var cc=!M.ios;var mg=M.gecko&&M.gecko_version==153?"#ffffff01":"transparent",_1=On.highest(I.theme({".cm-line":{...cc?{"& ::selection, &::selection":{backgroundColor:`${mg} !important`}}:{},caretColor:"transparent \
!important"},".cm-content":{caretColor:"transparent !important","& :focus":{caretColor:"initial !important",...cc?{"&::selection, & ::selection":{backgroundColor:"Highlight !important"}}:{}}}}));var M1=/x/.unicode!=null?"gu":"g";var il=class extends xt{constructor(e){super(),this.content=e}toDOM(e){let t=document.createElement("span");return t.className="cm-placeholder",t.style.pointerEvents="none",t.appendChild(typeof this.content==
"string"?document.createTextNode(this.content):typeof this.content=="function"?this.content(e):this.content.cloneNode(!0)),t.setAttribute("aria-hidden","true"),t}coordsAt(e){let t=e.firstChild?vi(e.firstChild):
[];if(!t.length)return null;let i=window.getComputedStyle(e.parentNode),r=Ti(t[0],i.direction!="rtl"),s=parseInt(i.lineHeight);return r.bottom-r.top>s*1.5?{left:r.left,right:r.right,top:r.top,bottom:r.
top+s}:r}ignoreEvent(){return!1}};function cu(n){let e=Ie.fromClass(class{constructor(t){this.view=t,this.placeholder=n?z.set([z.widget({widget:new il(n),side:1}).range(0)]):z.none}get decorations(){return this.
view.state.doc.length?z.none:this.placeholder}},{decorations:t=>t.decorations});return typeof n=="string"?[e,I.contentAttributes.of({"aria-placeholder":n})]:e}var di="-10000px",Hr=class{constructor(e,t,i,r){this.facet=t,this.createTooltipView=i,this.removeTooltipView=r,this.input=e.state.facet(t),this.tooltips=this.input.filter(o=>o);let s=null;this.tooltipViews=
this.tooltips.map(o=>s=i(o,s))}update(e,t){var i;let r=e.state.facet(this.facet),s=r.filter(a=>a);if(r===this.input){for(let a of this.tooltipViews)a.update&&a.update(e);return!1}let o=[],l=t?[]:null;
for(let a=0;a<s.length;a++){let h=s[a],c=-1;if(h){for(let u=0;u<this.tooltips.length;u++){let f=this.tooltips[u];f&&f.create==h.create&&(c=u)}if(c<0)o[a]=this.createTooltipView(h,a?o[a-1]:null),l&&(l[a]=
!!h.above);else{let u=o[a]=this.tooltipViews[c];l&&(l[a]=t[c]),u.update&&u.update(e)}}}for(let a of this.tooltipViews)o.indexOf(a)<0&&(this.removeTooltipView(a),(i=a.destroy)===null||i===void 0||i.call(
a));return t&&(l.forEach((a,h)=>t[h]=a),t.length=l.length),this.input=r,this.tooltips=s,this.tooltipViews=o,!0}};function uu(n){let e=n.dom.ownerDocument.documentElement,t=e.clientWidth,i=getComputedStyle(e);if(!/stable/.test(i.scrollbarGutter||""))return{left:0,right:t};let r=e.getBoundingClientRect(),s=n.win.scrollX;
return{left:Math.max(0,r.left+s-parseFloat(i.marginLeft)),right:Math.min(t,r.right+s+parseFloat(i.marginRight))}}function gg(n){let{left:e,right:t}=uu(n);return{top:0,left:e,right:t,bottom:n.dom.ownerDocument.
documentElement.clientHeight}}var po=P.define({combine:n=>{var e,t,i;return{position:M.ios?"absolute":((e=n.find(r=>r.position))===null||e===void 0?void 0:e.position)||"fixed",parent:((t=n.find(r=>r.parent))===
null||t===void 0?void 0:t.parent)||null,tooltipSpace:((i=n.find(r=>r.tooltipSpace))===null||i===void 0?void 0:i.tooltipSpace)||gg}}}),uc=new WeakMap,fu=Ie.fromClass(class{constructor(n){this.view=n,this.
above=[],this.inView=!0,this.madeAbsolute=!1,this.lastTransaction=0,this.measureTimeout=-1;let e=n.state.facet(po);this.position=e.position,this.parent=e.parent,this.classes=n.themeClasses,this.createContainer(),
this.measureReq={read:this.readMeasure.bind(this),write:this.writeMeasure.bind(this),key:this},this.resizeObserver=typeof ResizeObserver=="function"?new ResizeObserver(()=>this.measureSoon()):null,this.
manager=new Hr(n,yl,(t,i)=>this.createTooltip(t,i),t=>{this.resizeObserver&&this.resizeObserver.unobserve(t.dom),t.dom.remove()}),this.above=this.manager.tooltips.map(t=>!!t.above),this.intersectionObserver=
typeof IntersectionObserver=="function"?new IntersectionObserver(t=>{Date.now()>this.lastTransaction-50&&t.length>0&&t[t.length-1].intersectionRatio<1&&this.measureSoon()},{threshold:[1]}):null,this.observeIntersection(),
n.win.addEventListener("resize",this.measureSoon=this.measureSoon.bind(this)),this.maybeMeasure()}createContainer(){this.parent?(this.container=document.createElement("div"),this.container.style.position=
"relative",this.container.className=this.view.themeClasses,this.parent.appendChild(this.container)):this.container=this.view.dom}observeIntersection(){if(this.intersectionObserver){this.intersectionObserver.
disconnect();for(let n of this.manager.tooltipViews)this.intersectionObserver.observe(n.dom)}}measureSoon(){this.measureTimeout<0&&(this.measureTimeout=setTimeout(()=>{this.measureTimeout=-1,this.maybeMeasure()},
50))}update(n){n.transactions.length&&(this.lastTransaction=Date.now());let e=this.manager.update(n,this.above);e&&this.observeIntersection();let t=e||n.geometryChanged,i=n.state.facet(po);if(i.position!=
this.position&&!this.madeAbsolute){this.position=i.position;for(let r of this.manager.tooltipViews)r.dom.style.position=this.position;t=!0}if(i.parent!=this.parent){this.parent&&this.container.remove(),
this.parent=i.parent,this.createContainer();for(let r of this.manager.tooltipViews)this.container.appendChild(r.dom);t=!0}else this.parent&&this.view.themeClasses!=this.classes&&(this.classes=this.container.
className=this.view.themeClasses);t&&this.maybeMeasure()}createTooltip(n,e){let t=n.create(this.view),i=e?e.dom:null;if(t.dom.classList.add("cm-tooltip"),n.arrow&&!t.dom.querySelector(".cm-tooltip > .\
cm-tooltip-arrow")){let r=document.createElement("div");r.className="cm-tooltip-arrow",t.dom.appendChild(r)}return t.dom.style.position=this.position,t.dom.style.top=di,t.dom.style.left="0px",this.container.
insertBefore(t.dom,i),t.mount&&t.mount(this.view),this.resizeObserver&&this.resizeObserver.observe(t.dom),t}destroy(){var n,e,t;this.view.win.removeEventListener("resize",this.measureSoon);for(let i of this.
manager.tooltipViews)i.dom.remove(),(n=i.destroy)===null||n===void 0||n.call(i);this.parent&&this.container.remove(),(e=this.resizeObserver)===null||e===void 0||e.disconnect(),(t=this.intersectionObserver)===
null||t===void 0||t.disconnect(),clearTimeout(this.measureTimeout)}readMeasure(){let n=1,e=1,t=!1,i=0;if(this.position=="fixed"&&this.manager.tooltipViews.length){let{dom:r}=this.manager.tooltipViews[0];
if(M.safari){if(r.style.top==di&&r.style.left=="0px"){let s=r.getBoundingClientRect();t=Math.abs(s.top+1e4)>1||Math.abs(s.left)>1}}else t=!!r.offsetParent&&r.offsetParent!=this.container.ownerDocument.
body}if(t||this.position=="absolute")if(this.parent){let r=this.parent.getBoundingClientRect();r.width&&r.height&&(n=r.width/this.parent.offsetWidth,e=r.height/this.parent.offsetHeight)}else({scaleX:n,
scaleY:e}=this.view.viewState);else i=uu(this.view).left;return{visible:hl(this.view.scrollDOM.getBoundingClientRect(),ml(this.view)),parent:this.parent?this.container.getBoundingClientRect():this.view.
dom.getBoundingClientRect(),pos:this.manager.tooltips.map((r,s)=>{let o=this.manager.tooltipViews[s];return o.getCoords?o.getCoords(r.pos):this.view.coordsAtPos(r.pos)}),size:this.manager.tooltipViews.
map(({dom:r})=>r.getBoundingClientRect()),space:this.view.state.facet(po).tooltipSpace(this.view),scaleX:n,scaleY:e,makeAbsolute:t,fixedLeft:i}}writeMeasure(n){var e;if(n.makeAbsolute){this.madeAbsolute=
!0,this.position="absolute";for(let l of this.manager.tooltipViews)l.dom.style.position="absolute"}let{visible:t,space:i,scaleX:r,scaleY:s}=n,o=[];for(let l=0;l<this.manager.tooltips.length;l++){let a=this.
manager.tooltips[l],h=this.manager.tooltipViews[l],{dom:c}=h,u=n.pos[l],f=n.size[l];if(!u||a.clip!==!1&&(u.bottom<=Math.max(t.top,i.top)||u.top>=Math.min(t.bottom,i.bottom)||u.right<Math.max(t.left,i.
left)-.1||u.left>Math.min(t.right,i.right)+.1)){c.style.top=di;continue}let d=a.arrow?h.dom.querySelector(".cm-tooltip-arrow"):null,m=d?7:0,g=f.right-f.left,v=(e=uc.get(h))!==null&&e!==void 0?e:f.bottom-
f.top,y=h.offset||yg,b=this.view.textDirection==ie.LTR,w=f.width>i.right-i.left?b?i.left:i.right-f.width:b?Math.max(i.left,Math.min(u.left-(d?14:0)+y.x,i.right-g)):Math.min(Math.max(i.left,u.left-g+(d?
14:0)-y.x),i.right-g),x=this.above[l];!a.strictSide&&(x?u.top-v-m-y.y<i.top:u.bottom+v+m+y.y>i.bottom)&&x==i.bottom-u.bottom>u.top-i.top&&(x=this.above[l]=!x);let S=(x?u.top-i.top:i.bottom-u.bottom)-m;
if(S<v&&h.resize!==!1){if(S<this.view.defaultLineHeight){c.style.top=di;continue}uc.set(h,v),c.style.height=(v=S)/s+"px"}else c.style.height&&(c.style.height="");let k=x?u.top-v-m-y.y:u.bottom+m+y.y,C=w+
g;if(h.overlap!==!0)for(let E of o)E.left<C&&E.right>w&&E.top<k+v&&E.bottom>k&&(k=x?E.top-v-2-m:E.bottom+m+2);if(this.position=="absolute"?(c.style.top=(k-n.parent.top)/s+"px",fc(c,(w-n.parent.left)/r)):
(c.style.top=k/s+"px",fc(c,(w-n.fixedLeft)/r)),d){let E=u.left+(b?y.x:-y.x)-(w+14-7);d.style.left=E/r+"px"}h.overlap!==!0&&o.push({left:w,top:k,right:C,bottom:k+v}),c.classList.toggle("cm-tooltip-abov\
e",x),c.classList.toggle("cm-tooltip-below",!x),h.positioned&&h.positioned(n.space)}}maybeMeasure(){if(this.manager.tooltips.length&&(this.view.inView&&this.view.requestMeasure(this.measureReq),this.inView!=
this.view.inView&&(this.inView=this.view.inView,!this.inView)))for(let n of this.manager.tooltipViews)n.dom.style.top=di}},{eventObservers:{scroll(){this.maybeMeasure()}}});function fc(n,e){let t=parseInt(
n.style.left,10);(isNaN(t)||Math.abs(e-t)>1)&&(n.style.left=e+"px")}var vg=I.baseTheme({".cm-tooltip":{zIndex:500,boxSizing:"border-box"},"&light .cm-tooltip":{border:"1px solid #bbb",backgroundColor:"\
#f5f5f5"},"&light .cm-tooltip-section:not(:first-child)":{borderTop:"1px solid #bbb"},"&dark .cm-tooltip":{backgroundColor:"#333338",color:"white"},".cm-tooltip-arrow":{height:"7px",width:"14px",position:"\
absolute",zIndex:-1,overflow:"hidden","&:before, &:after":{content:"''",position:"absolute",width:0,height:0,borderLeft:"7px solid transparent",borderRight:"7px solid transparent"},".cm-tooltip-above \
&":{bottom:"-7px","&:before":{borderTop:"7px solid #bbb"},"&:after":{borderTop:"7px solid #f5f5f5",bottom:"1px"}},".cm-tooltip-below &":{top:"-7px","&:before":{borderBottom:"7px solid #bbb"},"&:after":{
borderBottom:"7px solid #f5f5f5",top:"1px"}}},"&dark .cm-tooltip .cm-tooltip-arrow":{"&:before":{borderTopColor:"#333338",borderBottomColor:"#333338"},"&:after":{borderTopColor:"transparent",borderBottomColor:"\
transparent"}}}),yg={x:0,y:0},yl=P.define({enables:[fu,vg]}),Wr=P.define({combine:n=>n.reduce((e,t)=>e.concat(t),[])}),jr=class n{static create(e){return new n(e)}constructor(e){this.view=e,this.mounted=
!1,this.dom=document.createElement("div"),this.dom.classList.add("cm-tooltip-hover"),this.manager=new Hr(e,Wr,(t,i)=>this.createHostedView(t,i),t=>t.dom.remove())}createHostedView(e,t){let i=e.create(
this.view);return i.dom.classList.add("cm-tooltip-section"),this.dom.insertBefore(i.dom,t?t.dom.nextSibling:this.dom.firstChild),this.mounted&&i.mount&&i.mount(this.view),i}mount(e){for(let t of this.
manager.tooltipViews)t.mount&&t.mount(e);this.mounted=!0}positioned(e){for(let t of this.manager.tooltipViews)t.positioned&&t.positioned(e)}update(e){this.manager.update(e)}destroy(){var e;for(let t of this.
manager.tooltipViews)(e=t.destroy)===null||e===void 0||e.call(t)}passProp(e){let t;for(let i of this.manager.tooltipViews){let r=i[e];if(r!==void 0){if(t===void 0)t=r;else if(t!==r)return}}return t}get offset(){
return this.passProp("offset")}get getCoords(){return this.passProp("getCoords")}get overlap(){return this.passProp("overlap")}get resize(){return this.passProp("resize")}},wg=yl.compute([Wr],n=>{let e=n.
facet(Wr);return e.length===0?null:{pos:Math.min(...e.map(t=>t.pos)),end:Math.max(...e.map(t=>{var i;return(i=t.end)!==null&&i!==void 0?i:t.pos})),create:jr.create,above:e[0].above,arrow:e.some(t=>t.arrow)}}),
bg=P.define(),rl=class{constructor(e,t,i,r,s,o){this.view=e,this.source=t,this.field=i,this.locked=r,this.setHover=s,this.hoverTime=o,this.hoverTimeout=-1,this.restartTimeout=-1,this.pending=null,this.
lastMove={x:0,y:0,target:e.dom,time:0},this.checkHover=this.checkHover.bind(this),e.dom.addEventListener("mouseleave",this.mouseleave=this.mouseleave.bind(this)),e.dom.addEventListener("mousemove",this.
mousemove=this.mousemove.bind(this))}update(e){this.pending&&(this.pending=null,clearTimeout(this.restartTimeout),this.restartTimeout=setTimeout(()=>this.startHover(),20))}get active(){return this.view.
state.field(this.field)}checkHover(){if(this.hoverTimeout=-1,this.active.length)return;let e=Date.now()-this.lastMove.time;e<this.hoverTime?this.hoverTimeout=setTimeout(this.checkHover,this.hoverTime-
e):this.startHover()}startHover(){clearTimeout(this.restartTimeout);let{view:e,lastMove:t}=this,i=e.docView.tile.nearest(t.target);if(!i)return;let r,s=1;if(i.isWidget())r=i.posAtStart;else{if(r=e.posAtCoords(
t),r==null)return;let o=e.coordsAtPos(r);if(!o||t.y<o.top||t.y>o.bottom)return;let l=e.bidiSpans(e.state.doc.lineAt(r)).find(u=>u.from<=r&&u.to>=r),a=l&&l.dir==ie.RTL?-1:1;s=t.x<o.left?-a:a;let h=s<0?
r?e.coordsForChar(r-1):null:r<e.state.doc.length?e.coordsForChar(r):null,c=Math.max(h?h.right-h.left:0,e.defaultCharacterWidth);if(t.x<o.left-c||t.x>o.right+c)return}this.activateHover(e,r,s)}activateHover(e,t,i,r){
let s=this.source(e,t,i),o=l=>{if(l&&!(Array.isArray(l)&&!l.length)){let a=Array.isArray(l)?l:[l];r&&this.locked.set(a,r),e.dispatch({effects:this.setHover.of(a)})}};if(s&&"then"in s){let l=this.pending=
{pos:t};s.then(a=>{this.pending==l&&(this.pending=null,o(a))},a=>$e(e.state,a,"hover tooltip"))}else o(s)}get tooltip(){let e=this.view.plugin(fu),t=e?e.manager.tooltips.findIndex(i=>i.create==jr.create):
-1;return t>-1?e.manager.tooltipViews[t]:null}mousemove(e){var t,i;this.lastMove={x:e.clientX,y:e.clientY,target:e.target,time:Date.now()},this.hoverTimeout<0&&(this.hoverTimeout=setTimeout(this.checkHover,
this.hoverTime));let{active:r,tooltip:s}=this;if(r.length&&!this.locked.has(r)&&s&&!xg(s.dom,e)||this.pending){let{pos:o}=r[0]||this.pending,l=(i=(t=r[0])===null||t===void 0?void 0:t.end)!==null&&i!==
void 0?i:o;(o==l?this.view.posAtCoords(this.lastMove)!=o:!kg(this.view,o,l,e.clientX,e.clientY))&&(this.view.dispatch({effects:this.setHover.of([])}),this.pending=null)}}mouseleave(e){clearTimeout(this.
hoverTimeout),this.hoverTimeout=-1;let{active:t}=this;if(t.length&&!this.locked.has(t)){let{tooltip:i}=this;i&&i.dom.contains(e.relatedTarget)?this.watchTooltipLeave(i.dom):this.view.dispatch({effects:this.
setHover.of([])})}}watchTooltipLeave(e){let t=i=>{e.removeEventListener("mouseleave",t);let{active:r}=this;r.length&&!this.locked.has(r)&&!this.view.dom.contains(i.relatedTarget)&&this.view.dispatch({
effects:this.setHover.of([])})};e.addEventListener("mouseleave",t)}destroy(){clearTimeout(this.hoverTimeout),clearTimeout(this.restartTimeout),this.view.dom.removeEventListener("mouseleave",this.mouseleave),
this.view.dom.removeEventListener("mousemove",this.mousemove)}},Tr=4;function xg(n,e){let{left:t,right:i,top:r,bottom:s}=n.getBoundingClientRect(),o;if(o=n.querySelector(".cm-tooltip-arrow")){let l=o.
getBoundingClientRect();r=Math.min(l.top,r),s=Math.max(l.bottom,s)}return e.clientX>=t-Tr&&e.clientX<=i+Tr&&e.clientY>=r-Tr&&e.clientY<=s+Tr}function kg(n,e,t,i,r,s){let o=n.scrollDOM.getBoundingClientRect(),
l=n.documentTop+n.documentPadding.top+n.contentHeight;if(o.left>i||o.right<i||o.top>r||Math.min(o.bottom,l)<r)return!1;let a=n.posAtCoords({x:i,y:r},!1);return a>=e&&a<=t}function du(n,e={}){let t=X.define(),
i=new WeakMap,r=Ne.define({create(){return[]},update(o,l){let a=i.get(o);if(o.length&&(e.hideOnChange&&(l.docChanged||l.selection)?o=[]:a&&a(l)?o=[]:e.hideOn&&(o=o.filter(h=>!e.hideOn(l,h)))),l.docChanged&&
o.length){let h=[];for(let c of o){let u=l.changes.mapPos(c.pos,-1,Oe.TrackDel);if(u!=null){let f=Object.assign(Object.create(null),c);f.pos=u,f.end!=null&&(f.end=l.changes.mapPos(f.end)),h.push(f)}}o=
h}for(let h of l.effects)h.is(t)&&(o=h.value,a=void 0),(h.is(Sg)&&!h.value||h.value==r)&&(o=[]);return o.length&&a&&i.set(o,a),o},provide:o=>Wr.from(o)}),s=Ie.define(o=>new rl(o,n,r,i,t,e.hoverTime||300));
return{active:r,extension:[r,s,bg.of(s),wg]}}var Sg=X.define();var dc=P.define({combine(n){let e,t;for(let i of n)e=e||i.topContainer,t=t||i.bottomContainer;return{topContainer:e,bottomContainer:t}}});var Cg=Ie.fromClass(class{constructor(n){this.input=n.state.facet($r),this.specs=this.input.filter(t=>t),this.panels=this.specs.map(t=>t(n));let e=n.state.facet(dc);this.top=new Ln(n,!0,e.topContainer),
this.bottom=new Ln(n,!1,e.bottomContainer),this.top.sync(this.panels.filter(t=>t.top)),this.bottom.sync(this.panels.filter(t=>!t.top));for(let t of this.panels)t.dom.classList.add("cm-panel"),t.mount&&
t.mount()}update(n){let e=n.state.facet(dc);this.top.container!=e.topContainer&&(this.top.sync([]),this.top=new Ln(n.view,!0,e.topContainer)),this.bottom.container!=e.bottomContainer&&(this.bottom.sync(
[]),this.bottom=new Ln(n.view,!1,e.bottomContainer)),this.top.syncClasses(),this.bottom.syncClasses();let t=n.state.facet($r);if(t!=this.input){let i=t.filter(a=>a),r=[],s=[],o=[],l=[];for(let a of i){
let h=this.specs.indexOf(a),c;h<0?(c=a(n.view),l.push(c)):(c=this.panels[h],c.update&&c.update(n)),r.push(c),(c.top?s:o).push(c)}this.specs=i,this.panels=r,this.top.sync(s),this.bottom.sync(o);for(let a of l)
a.dom.classList.add("cm-panel"),a.mount&&a.mount()}else for(let i of this.panels)i.update&&i.update(n)}destroy(){this.top.sync([]),this.bottom.sync([])}},{provide:n=>I.coveredMargins.of(e=>{let t=e.plugin(
n);if(!t)return null;let i,r,s;return t.top.dom&&!t.top.container&&(i=t.top.dom.getBoundingClientRect().bottom,s=t.top.dom),t.bottom.dom&&!t.bottom.container&&(r=t.bottom.dom.getBoundingClientRect().top,
s=t.bottom.dom),s?{top:i,bottom:r,elt:s}:null})}),Ln=class{constructor(e,t,i){this.view=e,this.top=t,this.container=i,this.dom=void 0,this.classes="",this.panels=[],this.syncClasses()}sync(e){for(let t of this.
panels)t.destroy&&e.indexOf(t)<0&&t.destroy();this.panels=e,this.syncDOM()}syncDOM(){if(this.panels.length==0){this.dom&&(this.dom.remove(),this.dom=void 0);return}if(!this.dom){this.dom=document.createElement(
"div"),this.dom.className=this.top?"cm-panels cm-panels-top":"cm-panels cm-panels-bottom";let t=this.container||this.view.dom;t.insertBefore(this.dom,this.top?t.firstChild:null)}let e=this.dom.firstChild;
for(let t of this.panels)if(t.dom.parentNode==this.dom){for(;e!=t.dom;)e=pc(e);e=e.nextSibling}else this.dom.insertBefore(t.dom,e);for(;e;)e=pc(e)}syncClasses(){if(!(!this.container||this.classes==this.
view.themeClasses)){for(let e of this.classes.split(" "))e&&this.container.classList.remove(e);for(let e of(this.classes=this.view.themeClasses).split(" "))e&&this.container.classList.add(e)}}};function pc(n){
let e=n.nextSibling;return n.remove(),e}var $r=P.define({enables:Cg});var ot=class extends yt{compare(e){return this==e||this.constructor==e.constructor&&this.eq(e)}eq(e){return!1}destroy(e){}};ot.prototype.elementClass="";ot.prototype.toDOM=void 0;ot.prototype.mapMode=
Oe.TrackBefore;ot.prototype.startSide=ot.prototype.endSide=-1;ot.prototype.point=!0;var mo=P.define(),Eg=P.define();var Mr=P.define();var sl=P.define({combine:n=>n.some(e=>e)});function Ag(n){let e=[Tg];return n&&n.fixed===!1&&e.push(sl.of(!0)),e}var Tg=Ie.fromClass(class{constructor(n){this.view=n,this.domAfter=null,this.prevViewport=
n.viewport,this.dom=document.createElement("div"),this.dom.className="cm-gutters cm-gutters-before",this.dom.setAttribute("aria-hidden","true"),this.dom.style.minHeight=this.view.contentHeight/this.view.
scaleY+"px",this.gutters=n.state.facet(Mr).map(e=>new zr(n,e)),this.fixed=!n.state.facet(sl);for(let e of this.gutters)e.config.side=="after"?this.getDOMAfter().appendChild(e.dom):this.dom.appendChild(
e.dom);this.fixed&&(this.dom.style.position="sticky"),this.syncGutters(!1),n.scrollDOM.insertBefore(this.dom,n.contentDOM)}getDOMAfter(){return this.domAfter||(this.domAfter=document.createElement("di\
v"),this.domAfter.className="cm-gutters cm-gutters-after",this.domAfter.setAttribute("aria-hidden","true"),this.domAfter.style.minHeight=this.view.contentHeight/this.view.scaleY+"px",this.domAfter.style.
position=this.fixed?"sticky":"",this.view.scrollDOM.appendChild(this.domAfter)),this.domAfter}update(n){if(this.updateGutters(n)){let e=this.prevViewport,t=n.view.viewport,i=Math.min(e.to,t.to)-Math.max(
e.from,t.from);this.syncGutters(i<(t.to-t.from)*.8)}if(n.geometryChanged){let e=this.view.contentHeight/this.view.scaleY+"px";this.dom.style.minHeight=e,this.domAfter&&(this.domAfter.style.minHeight=e)}
this.view.state.facet(sl)!=!this.fixed&&(this.fixed=!this.fixed,this.dom.style.position=this.fixed?"sticky":"",this.domAfter&&(this.domAfter.style.position=this.fixed?"sticky":"")),this.prevViewport=n.
view.viewport}syncGutters(n){let e=this.dom.nextSibling;n&&(this.dom.remove(),this.domAfter&&this.domAfter.remove());let t=Q.iter(this.view.state.facet(mo),this.view.viewport.from),i=[],r=this.gutters.
map(s=>new ll(s,this.view.viewport,-this.view.documentPadding.top));for(let s of this.view.viewportLineBlocks)if(i.length&&(i=[]),Array.isArray(s.type)){let o=!0;for(let l of s.type)if(l.type==Be.Text&&
o){ol(t,i,l.from);for(let a of r)a.line(this.view,l,i);o=!1}else if(l.widget)for(let a of r)a.widget(this.view,l)}else if(s.type==Be.Text){ol(t,i,s.from);for(let o of r)o.line(this.view,s,i)}else if(s.
widget)for(let o of r)o.widget(this.view,s);for(let s of r)s.finish();n&&(this.view.scrollDOM.insertBefore(this.dom,e),this.domAfter&&this.view.scrollDOM.appendChild(this.domAfter))}updateGutters(n){let e=n.
startState.facet(Mr),t=n.state.facet(Mr),i=n.docChanged||n.heightChanged||n.viewportChanged||!Q.eq(n.startState.facet(mo),n.state.facet(mo),n.view.viewport.from,n.view.viewport.to);if(e==t)for(let r of this.
gutters)r.update(n)&&(i=!0);else{i=!0;let r=[];for(let s of t){let o=e.indexOf(s);o<0?r.push(new zr(this.view,s)):(this.gutters[o].update(n),r.push(this.gutters[o]))}for(let s of this.gutters)s.dom.remove(),
r.indexOf(s)<0&&s.destroy();for(let s of r)s.config.side=="after"?this.getDOMAfter().appendChild(s.dom):this.dom.appendChild(s.dom);this.gutters=r}return i}destroy(){for(let n of this.gutters)n.destroy();
this.dom.remove(),this.domAfter&&this.domAfter.remove()}},{provide:n=>I.coveredMargins.of(e=>{var t;let i=e.plugin(n);if(!i||i.gutters.length==0||!i.fixed)return null;let r=i.dom.getBoundingClientRect(),
s=(t=i.domAfter)===null||t===void 0?void 0:t.getBoundingClientRect();return e.textDirection==ie.LTR?{left:r.right,right:s?.left,elt:i.dom}:{right:r.left,left:s?.right,elt:i.dom}})});function mc(n){return Array.
isArray(n)?n:[n]}function ol(n,e,t){for(;n.value&&n.from<=t;)n.from==t&&e.push(n.value),n.next()}var ll=class{constructor(e,t,i){this.gutter=e,this.height=i,this.i=0,this.cursor=Q.iter(e.markers,t.from)}addElement(e,t,i){
let{gutter:r}=this,s=(t.top-this.height)/e.scaleY,o=t.height/e.scaleY;if(this.i==r.elements.length){let l=new qr(e,o,s,i);r.elements.push(l),r.dom.appendChild(l.dom)}else r.elements[this.i].update(e,o,
s,i);this.height=t.bottom,this.i++}line(e,t,i){let r=[];ol(this.cursor,r,t.from),i.length&&(r=r.concat(i));let s=this.gutter.config.lineMarker(e,t,r);s&&r.unshift(s);let o=this.gutter;r.length==0&&!o.
config.renderEmptyElements||this.addElement(e,t,r)}widget(e,t){let i=this.gutter.config.widgetMarker(e,t.widget,t),r=i?[i]:null;for(let s of e.state.facet(Eg)){let o=s(e,t.widget,t);o&&(r||(r=[])).push(
o)}r&&this.addElement(e,t,r)}finish(){let e=this.gutter;for(;e.elements.length>this.i;){let t=e.elements.pop();e.dom.removeChild(t.dom),t.destroy()}}},zr=class{constructor(e,t){this.view=e,this.config=
t,this.elements=[],this.spacer=null,this.dom=document.createElement("div"),this.dom.className="cm-gutter"+(this.config.class?" "+this.config.class:"");for(let i in t.domEventHandlers)this.dom.addEventListener(
i,r=>{let s=r.target,o;if(s!=this.dom&&this.dom.contains(s)){for(;s.parentNode!=this.dom;)s=s.parentNode;let a=s.getBoundingClientRect();o=(a.top+a.bottom)/2}else o=r.clientY;let l=e.lineBlockAtHeight(
o-e.documentTop);t.domEventHandlers[i](e,l,r)&&r.preventDefault()});this.markers=mc(t.markers(e)),t.initialSpacer&&(this.spacer=new qr(e,0,0,[t.initialSpacer(e)]),this.dom.appendChild(this.spacer.dom),
this.spacer.dom.style.cssText+="visibility: hidden; pointer-events: none")}update(e){let t=this.markers;if(this.markers=mc(this.config.markers(e.view)),this.spacer&&this.config.updateSpacer){let r=this.
config.updateSpacer(this.spacer.markers[0],e);r!=this.spacer.markers[0]&&this.spacer.update(e.view,0,0,[r])}let i=e.view.viewport;return!Q.eq(this.markers,t,i.from,i.to)||(this.config.lineMarkerChange?
this.config.lineMarkerChange(e):!1)}destroy(){for(let e of this.elements)e.destroy()}},qr=class{constructor(e,t,i,r){this.height=-1,this.above=0,this.markers=[],this.dom=document.createElement("div"),
this.dom.className="cm-gutterElement",this.update(e,t,i,r)}update(e,t,i,r){this.height!=t&&(this.height=t,this.dom.style.height=t+"px"),this.above!=i&&(this.dom.style.marginTop=(this.above=i)?i+"px":""),
_g(this.markers,r)||this.setMarkers(e,r)}setMarkers(e,t){let i="cm-gutterElement",r=this.dom.firstChild;for(let s=0,o=0;;){let l=o,a=s<t.length?t[s++]:null,h=!1;if(a){let c=a.elementClass;c&&(i+=" "+c);
for(let u=o;u<this.markers.length;u++)if(this.markers[u].compare(a)){l=u,h=!0;break}}else l=this.markers.length;for(;o<l;){let c=this.markers[o++];if(c.toDOM){c.destroy(r);let u=r.nextSibling;r.remove(),
r=u}}if(!a)break;a.toDOM&&(h?r=r.nextSibling:this.dom.insertBefore(a.toDOM(e),r)),h&&o++}this.dom.className=i,this.markers=t}destroy(){this.setMarkers(null,[])}};function _g(n,e){if(n.length!=e.length)
return!1;for(let t=0;t<n.length;t++)if(!n[t].compare(e[t]))return!1;return!0}var Mg=P.define(),Og=P.define(),Bn=P.define({combine(n){return Vt(n,{formatNumber:String,domEventHandlers:{}},{domEventHandlers(e,t){
let i=Object.assign({},e);for(let r in t){let s=i[r],o=t[r];i[r]=s?(l,a,h)=>s(l,a,h)||o(l,a,h):o}return i}})}}),Si=class extends ot{constructor(e){super(),this.number=e}eq(e){return this.number==e.number}toDOM(){
return document.createTextNode(this.number)}};function go(n,e){return n.state.facet(Bn).formatNumber(e,n.state)}var Rg=Mr.compute([Bn],n=>({class:"cm-lineNumbers",renderEmptyElements:!1,markers(e){return e.
state.facet(Mg)},lineMarker(e,t,i){return i.some(r=>r.toDOM)?null:new Si(go(e,e.state.doc.lineAt(t.from).number))},widgetMarker:(e,t,i)=>{for(let r of e.state.facet(Og)){let s=r(e,t,i);if(s)return s}return null},
lineMarkerChange:e=>e.startState.facet(Bn)!=e.state.facet(Bn),initialSpacer(e){return new Si(go(e,gc(e.state.doc.lines)))},updateSpacer(e,t){let i=go(t.view,gc(t.view.state.doc.lines));return i==e.number?
e:new Si(i)},domEventHandlers:n.facet(Bn).domEventHandlers,side:"before"}));function pu(n={}){return[Bn.of(n),Ag(),Rg]}function gc(n){let e=9;for(;e<n;)e=e*10+9;return e}var Dg=0,Oi=class{constructor(e,t){this.from=e,this.to=t}},j=class{constructor(e={}){this.id=Dg++,this.perNode=!!e.perNode,this.deserialize=e.deserialize||(()=>{throw new Error("This node type doesn't\
 define a deserialize function")}),this.combine=e.combine||null}add(e){if(this.perNode)throw new RangeError("Can't add per-node props to node types");return typeof e!="function"&&(e=Pe.match(e)),t=>{let i=e(
t);return i===void 0?null:[this,i]}}};j.closedBy=new j({deserialize:n=>n.split(" ")});j.openedBy=new j({deserialize:n=>n.split(" ")});j.group=new j({deserialize:n=>n.split(" ")});j.isolate=new j({deserialize:n=>{
if(n&&n!="rtl"&&n!="ltr"&&n!="auto")throw new RangeError("Invalid value for isolate: "+n);return n||"auto"}});j.contextHash=new j({perNode:!0});j.lookAhead=new j({perNode:!0});j.mounted=new j({perNode:!0});
var un=class{constructor(e,t,i,r=!1){this.tree=e,this.overlay=t,this.parser=i,this.bracketed=r}static get(e){return e&&e.props&&e.props[j.mounted.id]}},Pg=Object.create(null),Pe=class n{constructor(e,t,i,r=0){
this.name=e,this.props=t,this.id=i,this.flags=r}static define(e){let t=e.props&&e.props.length?Object.create(null):Pg,i=(e.top?1:0)|(e.skipped?2:0)|(e.error?4:0)|(e.name==null?8:0),r=new n(e.name||"",
t,e.id,i);if(e.props){for(let s of e.props)if(Array.isArray(s)||(s=s(r)),s){if(s[0].perNode)throw new RangeError("Can't store a per-node prop on a node type");t[s[0].id]=s[1]}}return r}prop(e){return this.
props[e.id]}get isTop(){return(this.flags&1)>0}get isSkipped(){return(this.flags&2)>0}get isError(){return(this.flags&4)>0}get isAnonymous(){return(this.flags&8)>0}is(e){if(typeof e=="string"){if(this.
name==e)return!0;let t=this.prop(j.group);return t?t.indexOf(e)>-1:!1}return this.id==e}static match(e){let t=Object.create(null);for(let i in e)for(let r of i.split(" "))t[r]=e[i];return i=>{for(let r=i.
prop(j.group),s=-1;s<(r?r.length:0);s++){let o=t[s<0?i.name:r[s]];if(o)return o}}}};Pe.none=new Pe("",Object.create(null),0,8);var Qr=class n{constructor(e){this.types=e;for(let t=0;t<e.length;t++)if(e[t].
id!=t)throw new RangeError("Node type ids should correspond to array positions when creating a node set")}extend(...e){let t=[];for(let i of this.types){let r=null;for(let s of e){let o=s(i);if(o){r||
(r=Object.assign({},i.props));let l=o[1],a=o[0];a.combine&&a.id in r&&(l=a.combine(r[a.id],l)),r[a.id]=l}}t.push(r?new Pe(i.name,r,i.id,i.flags):i)}return new n(t)}},Xr=new WeakMap,mu=new WeakMap,he;(function(n){
n[n.ExcludeBuffers=1]="ExcludeBuffers",n[n.IncludeAnonymous=2]="IncludeAnonymous",n[n.IgnoreMounts=4]="IgnoreMounts",n[n.IgnoreOverlays=8]="IgnoreOverlays",n[n.EnterBracketed=16]="EnterBracketed"})(he||
(he={}));var re=class n{constructor(e,t,i,r,s){if(this.type=e,this.children=t,this.positions=i,this.length=r,this.props=null,s&&s.length){this.props=Object.create(null);for(let[o,l]of s)this.props[typeof o==
"number"?o:o.id]=l}}toString(){let e=un.get(this);if(e&&!e.overlay)return e.tree.toString();let t="";for(let i of this.children){let r=i.toString();r&&(t&&(t+=","),t+=r)}return this.type.name?(/\W/.test(
this.type.name)&&!this.type.isError?JSON.stringify(this.type.name):this.type.name)+(t.length?"("+t+")":""):t}cursor(e=0){return new Pi(this.topNode,e)}cursorAt(e,t=0,i=0){let r=Xr.get(this)||this.topNode,
s=new Pi(r);return s.moveTo(e,t),Xr.set(this,s._tree),s}get topNode(){return new kt(this,0,0,null)}resolve(e,t=0){let i=Ri(Xr.get(this)||this.topNode,e,t,!1);return Xr.set(this,i),i}resolveInner(e,t=0){
let i=Ri(mu.get(this)||this.topNode,e,t,!0);return mu.set(this,i),i}resolveStack(e,t=0){return Ng(this,e,t)}iterate(e){let{enter:t,leave:i,from:r=0,to:s=this.length}=e,o=e.mode||0,l=(o&he.IncludeAnonymous)>
0;for(let a=this.cursor(o|he.IncludeAnonymous);;){let h=!1;if(a.from<=s&&a.to>=r&&(!l&&a.type.isAnonymous||t(a)!==!1)){if(a.firstChild())continue;h=!0}for(;h&&i&&(l||!a.type.isAnonymous)&&i(a),!a.nextSibling();){
if(!a.parent())return;h=!0}}}prop(e){return e.perNode?this.props?this.props[e.id]:void 0:this.type.prop(e)}get propValues(){let e=[];if(this.props)for(let t in this.props)e.push([+t,this.props[t]]);return e}balance(e={}){
return this.children.length<=8?this:El(Pe.none,this.children,this.positions,0,this.children.length,0,this.length,(t,i,r)=>new n(this.type,t,i,r,this.propValues),e.makeTree||((t,i,r)=>new n(Pe.none,t,i,
r)))}static build(e){return Lg(e)}};re.empty=new re(Pe.none,[],[],0);var wl=class n{constructor(e,t){this.buffer=e,this.index=t}get id(){return this.buffer[this.index-4]}get start(){return this.buffer[this.
index-3]}get end(){return this.buffer[this.index-2]}get size(){return this.buffer[this.index-1]}get pos(){return this.index}next(){this.index-=4}fork(){return new n(this.buffer,this.index)}},zt=class n{constructor(e,t,i){
this.buffer=e,this.length=t,this.set=i}get type(){return Pe.none}toString(){let e=[];for(let t=0;t<this.buffer.length;)e.push(this.childString(t)),t=this.buffer[t+3];return e.join(",")}childString(e){
let t=this.buffer[e],i=this.buffer[e+3],r=this.set.types[t],s=r.name;if(/\W/.test(s)&&!r.isError&&(s=JSON.stringify(s)),e+=4,i==e)return s;let o=[];for(;e<i;)o.push(this.childString(e)),e=this.buffer[e+
3];return s+"("+o.join(",")+")"}findChild(e,t,i,r,s){let{buffer:o}=this,l=-1;for(let a=e;a!=t&&!(yu(s,r,o[a+1],o[a+2])&&(l=a,i>0));a=o[a+3]);return l}slice(e,t,i){let r=this.buffer,s=new Uint16Array(t-
e),o=0;for(let l=e,a=0;l<t;){s[a++]=r[l++],s[a++]=r[l++]-i;let h=s[a++]=r[l++]-i;s[a++]=r[l++]-e,o=Math.max(o,h)}return new n(s,o,this.set)}};function yu(n,e,t,i){switch(n){case-2:return t<e;case-1:return i>=
e&&t<e;case 0:return t<e&&i>e;case 1:return t<=e&&i>e;case 2:return i>e;case 4:return!0}}function Ri(n,e,t,i){for(var r;n.from==n.to||(t<1?n.from>=e:n.from>e)||(t>-1?n.to<=e:n.to<e);){let o=!i&&n instanceof
kt&&n.index<0?null:n.parent;if(!o)return n;n=o}let s=i?0:he.IgnoreOverlays;if(i)for(let o=n,l=o.parent;l;o=l,l=o.parent)o instanceof kt&&o.index<0&&((r=l.enter(e,t,s))===null||r===void 0?void 0:r.from)!=
o.from&&(n=l);for(;;){let o=n.enter(e,t,s);if(!o)return n;n=o}}var Zr=class{cursor(e=0){return new Pi(this,e)}getChild(e,t=null,i=null){let r=gu(this,e,t,i);return r.length?r[0]:null}getChildren(e,t=null,i=null){
return gu(this,e,t,i)}resolve(e,t=0){return Ri(this,e,t,!1)}resolveInner(e,t=0){return Ri(this,e,t,!0)}matchContext(e){return bl(this.parent,e)}enterUnfinishedNodesBefore(e){let t=this.childBefore(e),
i=this;for(;t;){let r=t.lastChild;if(!r||r.to!=t.to)break;r.type.isError&&r.from==r.to?(i=t,t=r.prevSibling):t=r}return i}get node(){return this}get next(){return this.parent}},kt=class n extends Zr{constructor(e,t,i,r){
super(),this._tree=e,this.from=t,this.index=i,this._parent=r}get type(){return this._tree.type}get name(){return this._tree.type.name}get to(){return this.from+this._tree.length}nextChild(e,t,i,r,s=0){
for(let o=this;;){for(let{children:l,positions:a}=o._tree,h=t>0?l.length:-1;e!=h;e+=t){let c=l[e],u=a[e]+o.from,f;if(!(!(s&he.EnterBracketed&&c instanceof re&&(f=un.get(c))&&!f.overlay&&f.bracketed&&i>=
u&&i<=u+c.length)&&!yu(r,i,u,u+c.length))){if(c instanceof zt){if(s&he.ExcludeBuffers)continue;let d=c.findChild(0,c.buffer.length,t,i-u,r);if(d>-1)return new Di(new xl(o,c,e,u),null,d)}else if(s&he.IncludeAnonymous||
!c.type.isAnonymous||Cl(c)){let d;if(!(s&he.IgnoreMounts)&&(d=un.get(c))&&!d.overlay)return new n(d.tree,u,e,o);let m=new n(c,u,e,o);return s&he.IncludeAnonymous||!m.type.isAnonymous?m:m.nextChild(t<0?
c.children.length-1:0,t,i,r,s)}}}if(s&he.IncludeAnonymous||!o.type.isAnonymous||(o.index>=0?e=o.index+t:e=t<0?-1:o._parent._tree.children.length,o=o._parent,!o))return null}}get firstChild(){return this.
nextChild(0,1,0,4)}get lastChild(){return this.nextChild(this._tree.children.length-1,-1,0,4)}childAfter(e){return this.nextChild(0,1,e,2)}childBefore(e){return this.nextChild(this._tree.children.length-
1,-1,e,-2)}prop(e){return this._tree.prop(e)}enter(e,t,i=0){let r;if(!(i&he.IgnoreOverlays)&&(r=un.get(this._tree))&&r.overlay){let s=e-this.from,o=i&he.EnterBracketed&&r.bracketed;for(let{from:l,to:a}of r.
overlay)if((t>0||o?l<=s:l<s)&&(t<0||o?a>=s:a>s))return new n(r.tree,r.overlay[0].from+this.from,-1,this)}return this.nextChild(0,1,e,t,i)}nextSignificantParent(){let e=this;for(;e.type.isAnonymous&&e.
_parent;)e=e._parent;return e}get parent(){return this._parent?this._parent.nextSignificantParent():null}get nextSibling(){return this._parent&&this.index>=0?this._parent.nextChild(this.index+1,1,0,4):
null}get prevSibling(){return this._parent&&this.index>=0?this._parent.nextChild(this.index-1,-1,0,4):null}get tree(){return this._tree}toTree(){return this._tree}toString(){return this._tree.toString()}};
function gu(n,e,t,i){let r=n.cursor(),s=[];if(!r.firstChild())return s;if(t!=null){for(let o=!1;!o;)if(o=r.type.is(t),!r.nextSibling())return s}for(;;){if(i!=null&&r.type.is(i))return s;if(r.type.is(e)&&
s.push(r.node),!r.nextSibling())return i==null?s:[]}}function bl(n,e,t=e.length-1){for(let i=n;t>=0;i=i.parent){if(!i)return!1;if(!i.type.isAnonymous){if(e[t]&&e[t]!=i.name)return!1;t--}}return!0}var xl=class{constructor(e,t,i,r){
this.parent=e,this.buffer=t,this.index=i,this.start=r}},Di=class n extends Zr{get name(){return this.type.name}get from(){return this.context.start+this.context.buffer.buffer[this.index+1]}get to(){return this.
context.start+this.context.buffer.buffer[this.index+2]}constructor(e,t,i){super(),this.context=e,this._parent=t,this.index=i,this.type=e.buffer.set.types[e.buffer.buffer[i]]}child(e,t,i){let{buffer:r}=this.
context,s=r.findChild(this.index+4,r.buffer[this.index+3],e,t-this.context.start,i);return s<0?null:new n(this.context,this,s)}get firstChild(){return this.child(1,0,4)}get lastChild(){return this.child(
-1,0,4)}childAfter(e){return this.child(1,e,2)}childBefore(e){return this.child(-1,e,-2)}prop(e){return this.type.prop(e)}enter(e,t,i=0){if(i&he.ExcludeBuffers)return null;let{buffer:r}=this.context,s=r.
findChild(this.index+4,r.buffer[this.index+3],t>0?1:-1,e-this.context.start,t);return s<0?null:new n(this.context,this,s)}get parent(){return this._parent||this.context.parent.nextSignificantParent()}externalSibling(e){
return this._parent?null:this.context.parent.nextChild(this.context.index+e,e,0,4)}get nextSibling(){let{buffer:e}=this.context,t=e.buffer[this.index+3];return t<(this._parent?e.buffer[this._parent.index+
3]:e.buffer.length)?new n(this.context,this._parent,t):this.externalSibling(1)}get prevSibling(){let{buffer:e}=this.context,t=this._parent?this._parent.index+4:0;return this.index==t?this.externalSibling(
-1):new n(this.context,this._parent,e.findChild(t,this.index,-1,0,4))}get tree(){return null}toTree(){let e=[],t=[],{buffer:i}=this.context,r=this.index+4,s=i.buffer[this.index+3];if(s>r){let o=i.buffer[this.
index+1];e.push(i.slice(r,s,o)),t.push(0)}return new re(this.type,e,t,this.to-this.from)}toString(){return this.context.buffer.childString(this.index)}};function wu(n){if(!n.length)return null;let e=0,
t=n[0];for(let s=1;s<n.length;s++){let o=n[s];(o.from>t.from||o.to<t.to)&&(t=o,e=s)}let i=t instanceof kt&&t.index<0?null:t.parent,r=n.slice();return i?r[e]=i:r.splice(e,1),new kl(r,t)}var kl=class{constructor(e,t){
this.heads=e,this.node=t}get next(){return wu(this.heads)}};function Ng(n,e,t){let i=n.resolveInner(e,t),r=null;for(let s=i instanceof kt?i:i.context.parent;s;s=s.parent)if(s.index<0){let o=s.parent;(r||
(r=[i])).push(o.resolve(e,t)),s=o}else{let o=un.get(s.tree);if(o&&o.overlay&&o.overlay[0].from<=e&&o.overlay[o.overlay.length-1].to>=e){let l=new kt(o.tree,o.overlay[0].from+s.from,-1,s);(r||(r=[i])).
push(Ri(l,e,t,!1))}}return r?wu(r):i}var Pi=class{get name(){return this.type.name}constructor(e,t=0){if(this.buffer=null,this.stack=[],this.index=0,this.bufferNode=null,this.mode=t&~he.EnterBracketed,
e instanceof kt)this.yieldNode(e);else{this._tree=e.context.parent,this.buffer=e.context;for(let i=e._parent;i;i=i._parent)this.stack.unshift(i.index);this.bufferNode=e,this.yieldBuf(e.index)}}yieldNode(e){
return e?(this._tree=e,this.type=e.type,this.from=e.from,this.to=e.to,!0):!1}yieldBuf(e,t){this.index=e;let{start:i,buffer:r}=this.buffer;return this.type=t||r.set.types[r.buffer[e]],this.from=i+r.buffer[e+
1],this.to=i+r.buffer[e+2],!0}yield(e){return e?e instanceof kt?(this.buffer=null,this.yieldNode(e)):(this.buffer=e.context,this.yieldBuf(e.index,e.type)):!1}toString(){return this.buffer?this.buffer.
buffer.childString(this.index):this._tree.toString()}enterChild(e,t,i){if(!this.buffer)return this.yield(this._tree.nextChild(e<0?this._tree._tree.children.length-1:0,e,t,i,this.mode));let{buffer:r}=this.
buffer,s=r.findChild(this.index+4,r.buffer[this.index+3],e,t-this.buffer.start,i);return s<0?!1:(this.stack.push(this.index),this.yieldBuf(s))}firstChild(){return this.enterChild(1,0,4)}lastChild(){return this.
enterChild(-1,0,4)}childAfter(e){return this.enterChild(1,e,2)}childBefore(e){return this.enterChild(-1,e,-2)}enter(e,t,i=this.mode){return this.buffer?i&he.ExcludeBuffers?!1:this.enterChild(1,e,t):this.
yield(this._tree.enter(e,t,i))}parent(){if(!this.buffer)return this.yieldNode(this.mode&he.IncludeAnonymous?this._tree._parent:this._tree.parent);if(this.stack.length)return this.yieldBuf(this.stack.pop());
let e=this.mode&he.IncludeAnonymous?this.buffer.parent:this.buffer.parent.nextSignificantParent();return this.buffer=null,this.yieldNode(e)}sibling(e){if(!this.buffer)return this._tree._parent?this.yield(
this._tree.index<0?null:this._tree._parent.nextChild(this._tree.index+e,e,0,4,this.mode)):!1;let{buffer:t}=this.buffer,i=this.stack.length-1;if(e<0){let r=i<0?0:this.stack[i]+4;if(this.index!=r)return this.
yieldBuf(t.findChild(r,this.index,-1,0,4))}else{let r=t.buffer[this.index+3];if(r<(i<0?t.buffer.length:t.buffer[this.stack[i]+3]))return this.yieldBuf(r)}return i<0?this.yield(this.buffer.parent.nextChild(
this.buffer.index+e,e,0,4,this.mode)):!1}nextSibling(){return this.sibling(1)}prevSibling(){return this.sibling(-1)}atLastNode(e){let t,i,{buffer:r}=this;if(r){if(e>0){if(this.index<r.buffer.buffer.length)
return!1}else for(let s=0;s<this.index;s++)if(r.buffer.buffer[s+3]<this.index)return!1;({index:t,parent:i}=r)}else({index:t,_parent:i}=this._tree);for(;i;{index:t,_parent:i}=i)if(t>-1)for(let s=t+e,o=e<
0?-1:i._tree.children.length;s!=o;s+=e){let l=i._tree.children[s];if(this.mode&he.IncludeAnonymous||l instanceof zt||!l.type.isAnonymous||Cl(l))return!1}return!0}move(e,t){if(t&&this.enterChild(e,0,4))
return!0;for(;;){if(this.sibling(e))return!0;if(this.atLastNode(e)||!this.parent())return!1}}next(e=!0){return this.move(1,e)}prev(e=!0){return this.move(-1,e)}moveTo(e,t=0){for(;(this.from==this.to||
(t<1?this.from>=e:this.from>e)||(t>-1?this.to<=e:this.to<e))&&this.parent(););for(;this.enterChild(1,e,t););return this}get node(){if(!this.buffer)return this._tree;let e=this.bufferNode,t=null,i=0;if(e&&
e.context==this.buffer)e:for(let r=this.index,s=this.stack.length;s>=0;){for(let o=e;o;o=o._parent)if(o.index==r){if(r==this.index)return o;t=o,i=s+1;break e}r=this.stack[--s]}for(let r=i;r<this.stack.
length;r++)t=new Di(this.buffer,t,this.stack[r]);return this.bufferNode=new Di(this.buffer,t,this.index)}get tree(){return this.buffer?null:this._tree._tree}iterate(e,t){for(let i=0;;){let r=!1;if(this.
type.isAnonymous||e(this)!==!1){if(this.firstChild()){i++;continue}this.type.isAnonymous||(r=!0)}for(;;){if(r&&t&&t(this),r=this.type.isAnonymous,!i)return;if(this.nextSibling())break;this.parent(),i--,
r=!0}}}matchContext(e){if(!this.buffer)return bl(this.node.parent,e);let{buffer:t}=this.buffer,{types:i}=t.set;for(let r=e.length-1,s=this.stack.length-1;r>=0;s--){if(s<0)return bl(this._tree,e,r);let o=i[t.
buffer[this.stack[s]]];if(!o.isAnonymous){if(e[r]&&e[r]!=o.name)return!1;r--}}return!0}};function Cl(n){return n.children.some(e=>e instanceof zt||!e.type.isAnonymous||Cl(e))}function Lg(n){var e;let{
buffer:t,nodeSet:i,maxBufferLength:r=1024,reused:s=[],minRepeatType:o=i.types.length}=n,l=Array.isArray(t)?new wl(t,t.length):t,a=i.types,h=0,c=0;function u(S,k,C,E,L,F){let{id:_,start:T,end:V,size:N}=l;
if(N<0)if(l.next(),N==-1){let Nt=s[_];C.push(Nt),E.push(T-S);return}else if(N==-3){h=_;return}else if(N==-4){c=_;return}else throw new RangeError(`Unrecognized record size: ${N}`);let B=a[_],U,Ue,ka=T-
S;if(V-T<=r&&(Ue=v(l.pos-k,L))){let Nt=new Uint16Array(Ue.size-Ue.skip),As=l.pos-Ue.size,wn=Nt.length;for(;l.pos>As;)wn=y(Ue.start,Nt,wn);U=new zt(Nt,V-Ue.start,i),ka=Ue.start-S}else{let Nt=c,As=h,wn=l.
pos-N;l.next();let Fe=[],Lt=[],pt=_>=o?_:-1,_t=0,bn=V,ti=Nt;for(;l.pos>wn;)pt>=0&&l.id==pt&&l.size>=0?(l.end<=bn-r&&(m(Fe,Lt,T,_t,l.end,bn,pt,ti,h),_t=Fe.length,bn=l.end,ti=c),l.next()):F>2500?f(T,wn,
Fe,Lt):(pt>=0&&l.size==-1&&s[l.id].type==i.types[pt]&&(_t<Fe.length&&m(Fe,Lt,T,_t,l.end,bn,pt,ti,h),_t=Fe.length+1,bn=l.start,ti=c),u(T,wn,Fe,Lt,pt,F+1));if(pt>=0&&_t>0&&_t<Fe.length&&m(Fe,Lt,T,_t,T,bn,
pt,ti,h),Fe.reverse(),Lt.reverse(),pt>-1&&_t>0){let Sa=d(B);U=El(B,Fe,Lt,0,Fe.length,0,V-T,Sa,Sa)}else U=g(B,Fe,Lt,V-T,Nt-V,As)}C.push(U),E.push(ka)}function f(S,k,C,E){let L=[],F=0,_=-1;for(;l.pos>k;){
let{id:T,start:V,end:N,size:B}=l;if(B>4)l.next();else{if(_>-1&&V<_)break;_<0&&(_=N-r),L.push(T,V,N),F++,l.next()}}if(F){let T=new Uint16Array(F*4),V=L[L.length-2];for(let N=L.length-3,B=0;N>=0;N-=3)T[B++]=
L[N],T[B++]=L[N+1]-V,T[B++]=L[N+2]-V,T[B++]=B;C.push(new zt(T,L[2]-V,i)),E.push(V-S)}}function d(S){return(k,C,E)=>{var L;let F=0,_=k.length-1,T,V;if(_>=0&&(T=k[_])instanceof re){if(!_&&T.type==S&&T.length==
E)return T;(V=T.prop(j.lookAhead))&&(F=C[_]+T.length+V-E)}let N=0;for(let B=0;B<k.length;B++)if(k[B]instanceof re){N=(L=k[B].prop(j.contextHash))!==null&&L!==void 0?L:0;break}return g(S,k,C,E,F,N)}}function m(S,k,C,E,L,F,_,T,V){
let N=[],B=[];for(;S.length>E;)N.push(S.pop()),B.push(k.pop()+C-L);S.push(g(i.types[_],N,B,F-L,T-F,V)),k.push(L-C)}function g(S,k,C,E,L,F,_){if(F){let T=[j.contextHash,F];_=_?[T].concat(_):[T]}if(L>25){
let T=[j.lookAhead,L];_=_?[T].concat(_):[T]}return new re(S,k,C,E,_)}function v(S,k){let C=l.fork(),E=0,L=0,F=0,_=C.end-r,T={size:0,start:0,skip:0};e:for(let V=C.pos-S;C.pos>V;){let N=C.size;if(C.id==
k&&N>=0){T.size=E,T.start=L,T.skip=F,F+=4,E+=4,C.next();continue}let B=C.pos-N;if(N<0||B<V||C.start<_)break;let U=C.id>=o?4:0,Ue=C.start;for(C.next();C.pos>B;){if(C.size<0)if(C.size==-3||C.size==-4)U+=
4;else break e;else C.id>=o&&(U+=4);C.next()}L=Ue,E+=N,F+=U}return(k<0||E==S)&&(T.size=E,T.start=L,T.skip=F),T.size>4?T:void 0}function y(S,k,C){let{id:E,start:L,end:F,size:_}=l;if(l.next(),_>=0&&E<o){
let T=C;if(_>4){let V=l.pos-(_-4);for(;l.pos>V;)C=y(S,k,C)}k[--C]=T,k[--C]=F-S,k[--C]=L-S,k[--C]=E}else _==-3?h=E:_==-4&&(c=E);return C}let b=[],w=[];for(;l.pos>0;)u(n.start||0,n.bufferStart||0,b,w,-1,
0);let x=(e=n.length)!==null&&e!==void 0?e:b.length?w[0]+b[0].length:0;return new re(a[n.topID],b.reverse(),w.reverse(),x)}var vu=new WeakMap;function Jr(n,e){if(!n.isAnonymous||e instanceof zt||e.type!=
n)return 1;let t=vu.get(e);if(t==null){t=1;for(let i of e.children){if(i.type!=n||!(i instanceof re)){t=1;break}t+=Jr(n,i)}vu.set(e,t)}return t}function El(n,e,t,i,r,s,o,l,a){let h=0;for(let m=i;m<r;m++)
h+=Jr(n,e[m]);let c=Math.ceil(h*1.5/8),u=[],f=[];function d(m,g,v,y,b){for(let w=v;w<y;){let x=w,S=g[w],k=Jr(n,m[w]);for(w++;w<y;w++){let C=Jr(n,m[w]);if(k+C>=c)break;k+=C}if(w==x+1){if(k>c){let C=m[x];
d(C.children,C.positions,0,C.children.length,g[x]+b);continue}u.push(m[x])}else{let C=g[w-1]+m[w-1].length-S;u.push(El(n,m,g,x,w,S,C,null,a))}f.push(S+b-s)}}return d(e,t,i,r,0),(l||a)(u,f,o)}var fn=class n{constructor(e,t,i,r,s=!1,o=!1){this.from=e,this.to=t,this.tree=i,this.offset=r,this.open=(s?1:0)|(o?2:0)}get openStart(){return(this.open&1)>0}get openEnd(){return(this.open&2)>0}static addTree(e,t=[],i=!1){
let r=[new n(0,e.length,e,0,!1,i)];for(let s of t)s.to>e.length&&r.push(s);return r}static applyChanges(e,t,i=128){if(!t.length)return e;let r=[],s=1,o=e.length?e[0]:null;for(let l=0,a=0,h=0;;l++){let c=l<
t.length?t[l]:null,u=c?c.fromA:1e9;if(u-a>=i)for(;o&&o.from<u;){let f=o;if(a>=f.from||u<=f.to||h){let d=Math.max(f.from,a)-h,m=Math.min(f.to,u)-h;f=d>=m?null:new n(d,m,f.tree,f.offset+h,f.openStart||l>
0,f.openEnd||!!c)}if(f&&r.push(f),o.to>u)break;o=s<e.length?e[s++]:null}if(!c)break;a=c.toA,h=c.toA-c.toB}return r}},Ni=class{startParse(e,t,i){return typeof e=="string"&&(e=new Sl(e)),i=i?i.length?i.
map(r=>new Oi(r.from,r.to)):[new Oi(0,0)]:[new Oi(0,e.length)],this.createParse(e,t||[],i)}parse(e,t,i){let r=this.startParse(e,t,i);for(;;){let s=r.advance();if(s)return s}}},Sl=class{constructor(e){
this.string=e}get length(){return this.string.length}chunk(e){return this.string.slice(e)}get lineChunks(){return!1}read(e,t){return this.string.slice(e,t)}};var I1=new j({perNode:!0});var Bg=0,lt=class n{constructor(e,t,i,r){this.name=e,this.set=t,this.base=i,this.modified=r,this.id=Bg++}toString(){let{name:e}=this;for(let t of this.modified)t.name&&(e=`${t.name}(${e})`);return e}static define(e,t){
let i=typeof e=="string"?e:"?";if(e instanceof n&&(t=e),t?.base)throw new Error("Can not derive from a modified tag");let r=new n(i,[],null,[]);if(r.set.push(r),t)for(let s of t.set)r.set.push(s);return r}static defineModifier(e){
let t=new is(e);return i=>i.modified.indexOf(t)>-1?i:is.get(i.base||i,i.modified.concat(t).sort((r,s)=>r.id-s.id))}},Ig=0,is=class n{constructor(e){this.name=e,this.instances=[],this.id=Ig++}static get(e,t){
if(!t.length)return e;let i=t[0].instances.find(l=>l.base==e&&Fg(t,l.modified));if(i)return i;let r=[],s=new lt(e.name,r,e,t);for(let l of t)l.instances.push(s);let o=Vg(t);for(let l of e.set)if(!l.modified.
length)for(let a of o)r.push(n.get(l,a));return s}};function Fg(n,e){return n.length==e.length&&n.every((t,i)=>t==e[i])}function Vg(n){let e=[[]];for(let t=0;t<n.length;t++)for(let i=0,r=e.length;i<r;i++)
e.push(e[i].concat(n[t]));return e.sort((t,i)=>i.length-t.length)}function ku(n){let e=Object.create(null);for(let t in n){let i=n[t];Array.isArray(i)||(i=[i]);for(let r of t.split(" "))if(r){let s=[],
o=2,l=r;for(let u=0;;){if(l=="..."&&u>0&&u+3==r.length){o=1;break}let f=/^"(?:[^"\\]|\\.)*?"|[^\/!]+/.exec(l);if(!f)throw new RangeError("Invalid path: "+r);if(s.push(f[0]=="*"?"":f[0][0]=='"'?JSON.parse(
f[0]):f[0]),u+=f[0].length,u==r.length)break;let d=r[u++];if(u==r.length&&d=="!"){o=0;break}if(d!="/")throw new RangeError("Invalid path: "+r);l=r.slice(u)}let a=s.length-1,h=s[a];if(!h)throw new RangeError(
"Invalid path: "+r);let c=new pn(i,o,a>0?s.slice(0,a):null);e[h]=c.sort(e[h])}}return Su.add(e)}var Su=new j({combine(n,e){let t,i,r;for(;n||e;){if(!n||e&&n.depth<=e.depth?(r=e,e=e.next):(r=n,n=n.next),
t&&t.mode==r.mode&&!r.context&&!t.context)continue;let s=new pn(r.tags,r.mode,r.context);t?t.next=s:i=s,t=s}return i}}),pn=class{constructor(e,t,i,r){this.tags=e,this.mode=t,this.context=i,this.next=r}get opaque(){
return this.mode==0}get inherit(){return this.mode==1}sort(e){return!e||e.depth<this.depth?(this.next=e,this):(e.next=this.sort(e.next),e)}get depth(){return this.context?this.context.length:0}};pn.empty=
new pn([],2,null);function Ml(n,e){let t=Object.create(null);for(let s of n)if(!Array.isArray(s.tag))t[s.tag.id]=s.class;else for(let o of s.tag)t[o.id]=s.class;let{scope:i,all:r=null}=e||{};return{style:s=>{
let o=r;for(let l of s)for(let a of l.set){let h=t[a.id];if(h){o=o?o+" "+h:h;break}}return o},scope:i}}function Hg(n,e){let t=null;for(let i of n){let r=i.style(e);r&&(t=t?t+" "+r:r)}return t}function Cu(n,e,t,i=0,r=n.
length){let s=new Tl(i,Array.isArray(e)?e:[e],t);s.highlightRange(n.cursor(),i,r,"",s.highlighters),s.flush(r)}var Tl=class{constructor(e,t,i){this.at=e,this.highlighters=t,this.span=i,this.class=""}startSpan(e,t){t!=this.class&&(this.flush(e),e>this.at&&(this.at=e),this.class=t)}flush(e){e>this.at&&this.class&&
this.span(this.at,e,this.class)}highlightRange(e,t,i,r,s){let{type:o,from:l,to:a}=e;if(l>=i||a<=t)return;o.isTop&&(s=this.highlighters.filter(d=>!d.scope||d.scope(o)));let h=r,c=Wg(e)||pn.empty,u=Hg(s,
c.tags);if(u&&(h&&(h+=" "),h+=u,c.mode==1&&(r+=(r?" ":"")+u)),this.startSpan(Math.max(t,l),h),c.opaque)return;let f=e.tree&&e.tree.prop(j.mounted);if(f&&f.overlay){let d=e.node.enter(f.overlay[0].from+
l,1),m=this.highlighters.filter(v=>!v.scope||v.scope(f.tree.type)),g=e.firstChild();for(let v=0,y=l;;v++){let b=v<f.overlay.length?f.overlay[v]:null,w=b?b.from+l:a,x=Math.max(t,y),S=Math.min(i,w);if(x<
S&&g)for(;e.from<S&&(this.highlightRange(e,x,S,r,s),this.startSpan(Math.min(S,e.to),h),!(e.to>=w||!e.nextSibling())););if(!b||w>i)break;y=b.to+l,y>t&&(this.highlightRange(d.cursor(),Math.max(t,b.from+
l),Math.min(i,y),"",m),this.startSpan(Math.min(i,y),h))}g&&e.parent()}else if(e.firstChild()){f&&(r="");do if(!(e.to<=t)){if(e.from>=i)break;this.highlightRange(e,t,i,r,s),this.startSpan(Math.min(i,e.
to),h)}while(e.nextSibling());e.parent()}}};function Wg(n){let e=n.type.prop(Su);for(;e&&e.context&&!n.matchContext(e.context);)e=e.next;return e||null}var O=lt.define,es=O(),qt=O(),bu=O(qt),xu=O(qt),
Ut=O(),ts=O(Ut),Al=O(Ut),Et=O(),dn=O(Et),St=O(),Ct=O(),_l=O(),Li=O(_l),ns=O(),R={comment:es,lineComment:O(es),blockComment:O(es),docComment:O(es),name:qt,variableName:O(qt),typeName:bu,tagName:O(bu),propertyName:xu,
attributeName:O(xu),className:O(qt),labelName:O(qt),namespace:O(qt),macroName:O(qt),literal:Ut,string:ts,docString:O(ts),character:O(ts),attributeValue:O(ts),number:Al,integer:O(Al),float:O(Al),bool:O(
Ut),regexp:O(Ut),escape:O(Ut),color:O(Ut),url:O(Ut),keyword:St,self:O(St),null:O(St),atom:O(St),unit:O(St),modifier:O(St),operatorKeyword:O(St),controlKeyword:O(St),definitionKeyword:O(St),moduleKeyword:O(
St),operator:Ct,derefOperator:O(Ct),arithmeticOperator:O(Ct),logicOperator:O(Ct),bitwiseOperator:O(Ct),compareOperator:O(Ct),updateOperator:O(Ct),definitionOperator:O(Ct),typeOperator:O(Ct),controlOperator:O(
Ct),punctuation:_l,separator:O(_l),bracket:Li,angleBracket:O(Li),squareBracket:O(Li),paren:O(Li),brace:O(Li),content:Et,heading:dn,heading1:O(dn),heading2:O(dn),heading3:O(dn),heading4:O(dn),heading5:O(
dn),heading6:O(dn),contentSeparator:O(Et),list:O(Et),quote:O(Et),emphasis:O(Et),strong:O(Et),link:O(Et),monospace:O(Et),strikethrough:O(Et),inserted:O(),deleted:O(),changed:O(),invalid:O(),meta:ns,documentMeta:O(
ns),annotation:O(ns),processingInstruction:O(ns),definition:lt.defineModifier("definition"),constant:lt.defineModifier("constant"),function:lt.defineModifier("function"),standard:lt.defineModifier("st\
andard"),local:lt.defineModifier("local"),special:lt.defineModifier("special")};for(let n in R){let e=R[n];e instanceof lt&&(e.name=n)}var Eu=Ml([{tag:R.link,class:"tok-link"},{tag:R.heading,class:"to\
k-heading"},{tag:R.emphasis,class:"tok-emphasis"},{tag:R.strong,class:"tok-strong"},{tag:R.keyword,class:"tok-keyword"},{tag:R.atom,class:"tok-atom"},{tag:R.bool,class:"tok-bool"},{tag:R.url,class:"to\
k-url"},{tag:R.labelName,class:"tok-labelName"},{tag:R.inserted,class:"tok-inserted"},{tag:R.deleted,class:"tok-deleted"},{tag:R.literal,class:"tok-literal"},{tag:R.string,class:"tok-string"},{tag:R.number,
class:"tok-number"},{tag:[R.regexp,R.escape,R.special(R.string)],class:"tok-string2"},{tag:R.variableName,class:"tok-variableName"},{tag:R.local(R.variableName),class:"tok-variableName tok-local"},{tag:R.
definition(R.variableName),class:"tok-variableName tok-definition"},{tag:R.special(R.variableName),class:"tok-variableName2"},{tag:R.definition(R.propertyName),class:"tok-propertyName tok-definition"},
{tag:R.typeName,class:"tok-typeName"},{tag:R.namespace,class:"tok-namespace"},{tag:R.className,class:"tok-className"},{tag:R.macroName,class:"tok-macroName"},{tag:R.propertyName,class:"tok-propertyNam\
e"},{tag:R.operator,class:"tok-operator"},{tag:R.comment,class:"tok-comment"},{tag:R.meta,class:"tok-meta"},{tag:R.invalid,class:"tok-invalid"},{tag:R.punctuation,class:"tok-punctuation"}]);function Au(n,e,t,i=0,r=0){e==null&&(e=n.search(/[^\s\u00a0]/),e==-1&&(e=n.length));let s=r;for(let o=i;o<e;o++)n.charCodeAt(o)==9?s+=t-s%t:s++;return s}var Bi=class{constructor(e,t,i,r){this.string=e,
this.tabSize=t,this.indentUnit=i,this.overrideIndent=r,this.pos=0,this.start=0,this.lastColumnPos=0,this.lastColumnValue=0}eol(){return this.pos>=this.string.length}sol(){return this.pos==0}peek(){return this.
string.charAt(this.pos)||void 0}next(){if(this.pos<this.string.length)return this.string.charAt(this.pos++)}eat(e){let t=this.string.charAt(this.pos),i;if(typeof e=="string"?i=t==e:i=t&&(e instanceof RegExp?
e.test(t):e(t)),i)return++this.pos,t}eatWhile(e){let t=this.pos;for(;this.eat(e););return this.pos>t}eatSpace(){let e=this.pos;for(;/[\s\u00a0]/.test(this.string.charAt(this.pos));)++this.pos;return this.
pos>e}skipToEnd(){this.pos=this.string.length}skipTo(e){let t=this.string.indexOf(e,this.pos);if(t>-1)return this.pos=t,!0}backUp(e){this.pos-=e}column(){return this.lastColumnPos<this.start&&(this.lastColumnValue=
Au(this.string,this.start,this.tabSize,this.lastColumnPos,this.lastColumnValue),this.lastColumnPos=this.start),this.lastColumnValue}indentation(){var e;return(e=this.overrideIndent)!==null&&e!==void 0?
e:Au(this.string,null,this.tabSize)}match(e,t,i){if(typeof e=="string"){let r=o=>i?o.toLowerCase():o,s=this.string.substr(this.pos,e.length);return r(s)==r(e)?(t!==!1&&(this.pos+=e.length),!0):null}else{
let r=this.string.slice(this.pos).match(e);return r&&r.index>0?null:(r&&t!==!1&&(this.pos+=r[0].length),r)}}current(){return this.string.slice(this.start,this.pos)}};var Ol,Kn=new j;function $g(n){return P.define({combine:n?e=>e.concat(n):void 0})}var zg=new j,qe=class{constructor(e,t,i=[],r=""){this.data=e,this.name=r,oe.prototype.hasOwnProperty("tree")||Object.defineProperty(
oe.prototype,"tree",{get(){return ht(this)}}),this.parser=t,this.extension=[Yn.of(this),oe.languageData.of((s,o,l)=>{let a=Tu(s,o,l),h=a.type.prop(Kn);if(!h)return[];let c=s.facet(h),u=a.type.prop(zg);
if(u){let f=a.resolve(o-a.from,l);for(let d of u)if(d.test(f,s)){let m=s.facet(d.facet);return d.type=="replace"?m:m.concat(c)}}return c})].concat(i)}isActiveAt(e,t,i=-1){return Tu(e,t,i).type.prop(Kn)==
this.data}findRegions(e){let t=e.facet(Yn);if(t?.data==this.data)return[{from:0,to:e.doc.length}];if(!t||!t.allowsNesting)return[];let i=[],r=(s,o)=>{if(s.prop(Kn)==this.data){i.push({from:o,to:o+s.length});
return}let l=s.prop(j.mounted);if(l){if(l.tree.prop(Kn)==this.data){if(l.overlay)for(let a of l.overlay)i.push({from:a.from+o,to:a.to+o});else i.push({from:o,to:o+s.length});return}else if(l.overlay){
let a=i.length;if(r(l.tree,l.overlay[0].from+o),i.length>a)return}}for(let a=0;a<s.children.length;a++){let h=s.children[a];h instanceof re&&r(h,s.positions[a]+o)}};return r(ht(e),0),i}get allowsNesting(){
return!0}};qe.setState=X.define();function Tu(n,e,t){let i=n.facet(Yn),r=ht(n).topNode;if(!i||i.allowsNesting)for(let s=r;s;s=s.enter(e,t,he.ExcludeBuffers|he.EnterBracketed))s.type.isTop&&(r=s);return r}function ht(n){let e=n.field(qe.state,!1);return e?e.tree:re.empty}var Nl=class{constructor(e){this.doc=e,this.cursorPos=0,this.string="",this.cursor=e.iter()}get length(){return this.doc.length}syncTo(e){return this.string=this.cursor.next(e-this.cursorPos).value,this.
cursorPos=e+this.string.length,this.cursorPos-this.string.length}chunk(e){return this.syncTo(e),this.string}get lineChunks(){return!0}read(e,t){let i=this.cursorPos-this.string.length;return e<i||t>=this.
cursorPos?this.doc.sliceString(e,t):this.string.slice(e-i,t-i)}},Ii=null,Fi=class n{constructor(e,t,i=[],r,s,o,l,a){this.parser=e,this.state=t,this.fragments=i,this.tree=r,this.treeLen=s,this.viewport=
o,this.skipped=l,this.scheduleOn=a,this.parse=null,this.tempSkipped=[]}static create(e,t,i){return new n(e,t,[],re.empty,0,i,[],null)}startParse(){return this.parser.startParse(new Nl(this.state.doc),
this.fragments)}work(e,t){return t!=null&&t>=this.state.doc.length&&(t=void 0),this.tree!=re.empty&&this.isDone(t??this.state.doc.length)?(this.takeTree(),!0):this.withContext(()=>{var i;if(typeof e==
"number"){let r=Date.now()+e;e=()=>Date.now()>r}for(this.parse||(this.parse=this.startParse()),t!=null&&(this.parse.stoppedAt==null||this.parse.stoppedAt>t)&&t<this.state.doc.length&&this.parse.stopAt(
t);;){let r=this.parse.advance();if(r)if(this.fragments=this.withoutTempSkipped(fn.addTree(r,this.fragments,this.parse.stoppedAt!=null)),this.treeLen=(i=this.parse.stoppedAt)!==null&&i!==void 0?i:this.
state.doc.length,this.tree=r,this.parse=null,this.treeLen<(t??this.state.doc.length))this.parse=this.startParse();else return!0;if(e())return!1}})}takeTree(){let e,t;this.parse&&(e=this.parse.parsedPos)>=
this.treeLen&&((this.parse.stoppedAt==null||this.parse.stoppedAt>e)&&this.parse.stopAt(e),this.withContext(()=>{for(;!(t=this.parse.advance()););}),this.treeLen=e,this.tree=t,this.fragments=this.withoutTempSkipped(
fn.addTree(this.tree,this.fragments,!0)),this.parse=null)}withContext(e){let t=Ii;Ii=this;try{return e()}finally{Ii=t}}withoutTempSkipped(e){for(let t;t=this.tempSkipped.pop();)e=_u(e,t.from,t.to);return e}changes(e,t){
let{fragments:i,tree:r,treeLen:s,viewport:o,skipped:l}=this;if(this.takeTree(),!e.empty){let a=[];if(e.iterChangedRanges((h,c,u,f)=>a.push({fromA:h,toA:c,fromB:u,toB:f})),i=fn.applyChanges(i,a),r=re.empty,
s=0,o={from:e.mapPos(o.from,-1),to:e.mapPos(o.to,1)},this.skipped.length){l=[];for(let h of this.skipped){let c=e.mapPos(h.from,1),u=e.mapPos(h.to,-1);c<u&&l.push({from:c,to:u})}}}return new n(this.parser,
t,i,r,s,o,l,this.scheduleOn)}updateViewport(e){if(this.viewport.from==e.from&&this.viewport.to==e.to)return!1;this.viewport=e;let t=this.skipped.length;for(let i=0;i<this.skipped.length;i++){let{from:r,
to:s}=this.skipped[i];r<e.to&&s>e.from&&(this.fragments=_u(this.fragments,r,s),this.skipped.splice(i--,1))}return this.skipped.length>=t?!1:(this.reset(),!0)}reset(){this.parse&&(this.takeTree(),this.
parse=null)}skipUntilInView(e,t){this.skipped.push({from:e,to:t})}static getSkippingParser(e){return new class extends Ni{createParse(t,i,r){let s=r[0].from,o=r[r.length-1].to;return{parsedPos:s,advance(){
let a=Ii;if(a){for(let h of r)a.tempSkipped.push(h);e&&(a.scheduleOn=a.scheduleOn?Promise.all([a.scheduleOn,e]):e)}return this.parsedPos=o,new re(Pe.none,[],[],o-s)},stoppedAt:null,stopAt(){}}}}}isDone(e){
e=Math.min(e,this.state.doc.length);let t=this.fragments;return this.treeLen>=e&&t.length&&t[0].from==0&&t[0].to>=e}static get(){return Ii}};function _u(n,e,t){return fn.applyChanges(n,[{fromA:e,toA:t,
fromB:e,toB:t}])}var Vi=class n{constructor(e){this.context=e,this.tree=e.tree}apply(e){if(!e.docChanged&&this.tree==this.context.tree)return this;let t=this.context.changes(e.changes,e.state),i=this.
context.treeLen==e.startState.doc.length?void 0:Math.max(e.changes.mapPos(this.context.treeLen),t.viewport.to);return t.work(20,i)||t.takeTree(),new n(t)}static init(e){let t=Math.min(3e3,e.doc.length),
i=Fi.create(e.facet(Yn).parser,e,{from:0,to:t});return i.work(20,t)||i.takeTree(),new n(i)}};qe.state=Ne.define({create:Vi.init,update(n,e){for(let t of e.effects)if(t.is(qe.setState))return t.value;return e.
startState.facet(Yn)!=e.state.facet(Yn)?Vi.init(e.state):n.apply(e)}});var Pu=n=>{let e=setTimeout(()=>n(),500);return()=>clearTimeout(e)};typeof requestIdleCallback<"u"&&(Pu=n=>{let e=-1,t=setTimeout(
()=>{e=requestIdleCallback(n,{timeout:400})},100);return()=>e<0?clearTimeout(t):cancelIdleCallback(e)});var Rl=typeof navigator<"u"&&(!((Ol=navigator.scheduling)===null||Ol===void 0)&&Ol.isInputPending)?
()=>navigator.scheduling.isInputPending():null,qg=Ie.fromClass(class{constructor(e){this.view=e,this.working=null,this.workScheduled=0,this.chunkEnd=-1,this.chunkBudget=-1,this.work=this.work.bind(this),
this.scheduleWork()}update(e){let t=this.view.state.field(qe.state).context;(t.updateViewport(e.view.viewport)||this.view.viewport.to>t.treeLen)&&this.scheduleWork(),(e.docChanged||e.selectionSet)&&(this.
view.hasFocus&&(this.chunkBudget+=50),this.scheduleWork()),this.checkAsyncSchedule(t)}scheduleWork(){if(this.working)return;let{state:e}=this.view,t=e.field(qe.state);(t.tree!=t.context.tree||!t.context.
isDone(e.doc.length))&&(this.working=Pu(this.work))}work(e){this.working=null;let t=Date.now();if(this.chunkEnd<t&&(this.chunkEnd<0||this.view.hasFocus)&&(this.chunkEnd=t+3e4,this.chunkBudget=3e3),this.
chunkBudget<=0)return;let{state:i,viewport:{to:r}}=this.view,s=i.field(qe.state);if(s.tree==s.context.tree&&s.context.isDone(r+1e5))return;let o=Date.now()+Math.min(this.chunkBudget,100,e&&!Rl?Math.max(
25,e.timeRemaining()-5):1e9),l=s.context.treeLen<r&&i.doc.length>r+1e3,a=s.context.work(()=>Rl&&Rl()||Date.now()>o,r+(l?0:1e5));this.chunkBudget-=Date.now()-t,(a||this.chunkBudget<=0)&&(s.context.takeTree(),
this.view.dispatch({effects:qe.setState.of(new Vi(s.context))})),this.chunkBudget>0&&!(a&&!l)&&this.scheduleWork(),this.checkAsyncSchedule(s.context)}checkAsyncSchedule(e){e.scheduleOn&&(this.workScheduled++,
e.scheduleOn.then(()=>this.scheduleWork()).catch(t=>$e(this.view.state,t)).then(()=>this.workScheduled--),e.scheduleOn=null)}destroy(){this.working&&this.working()}isWorking(){return!!(this.working||this.
workScheduled>0)}},{eventHandlers:{focus(){this.scheduleWork()}}}),Yn=P.define({combine(n){return n.length?n[0]:null},enables:n=>[qe.state,qg,I.contentAttributes.compute([n],e=>{let t=e.facet(n);return t&&
t.name?{"data-language":t.name}:{}})]});var Ug=P.define(),ls=P.define({combine:n=>{if(!n.length)return"  ";let e=n[0];if(!e||/\S/.test(e)||Array.from(e).some(t=>t!=e[0]))throw new Error("Invalid indent unit: "+JSON.stringify(n[0]));return e}});
function Gt(n){let e=n.facet(ls);return e.charCodeAt(0)==9?n.tabSize*e.length:e.length}function Wi(n,e){let t="",i=n.tabSize,r=n.facet(ls)[0];if(r=="	"){for(;e>=i;)t+="	",e-=i;r=" "}for(let s=0;s<e;s++)
t+=r;return t}function Wl(n,e){n instanceof oe&&(n=new mn(n));for(let i of n.state.facet(Ug)){let r=i(n,e);if(r!==void 0)return r}let t=ht(n.state);return t.length>=e?Gg(n,t,e):null}var mn=class{constructor(e,t={}){this.state=e,this.options=t,this.unit=Gt(e)}lineAt(e,t=1){let i=this.state.doc.lineAt(e),{simulateBreak:r,simulateDoubleBreak:s}=this.options;return r!=null&&r>=i.from&&
r<=i.to?s&&r==e?{text:"",from:e}:(t<0?r<e:r<=e)?{text:i.text.slice(r-i.from),from:r}:{text:i.text.slice(0,r-i.from),from:i.from}:i}textAfterPos(e,t=1){if(this.options.simulateDoubleBreak&&e==this.options.
simulateBreak)return"";let{text:i,from:r}=this.lineAt(e,t);return i.slice(e-r,Math.min(i.length,e+100-r))}column(e,t=1){let{text:i,from:r}=this.lineAt(e,t),s=this.countColumn(i,e-r),o=this.options.overrideIndentation?
this.options.overrideIndentation(r):-1;return o>-1&&(s+=o-this.countColumn(i,i.search(/\S|$/))),s}countColumn(e,t=e.length){return on(e,this.state.tabSize,t)}lineIndent(e,t=1){let{text:i,from:r}=this.
lineAt(e,t),s=this.options.overrideIndentation;if(s){let o=s(r);if(o>-1)return o}return this.countColumn(i,i.search(/\S|$/))}get simulatedBreak(){return this.options.simulateBreak||null}},Nu=new j;function Gg(n,e,t){
let i=e.resolveStack(t),r=e.resolveInner(t,-1).resolve(t,0).enterUnfinishedNodesBefore(t);if(r!=i.node){let s=[];for(let o=r;o&&!(o.from<i.node.from||o.to>i.node.to||o.from==i.node.from&&o.type==i.node.
type);o=o.parent)s.push(o);for(let o=s.length-1;o>=0;o--)i={node:s[o],next:i}}return Lu(i,n,t)}function Lu(n,e,t){for(let i=n;i;i=i.next){let r=Yg(i.node);if(r)return r(Ll.create(e,t,i))}return 0}function Kg(n){
return n.pos==n.options.simulateBreak&&n.options.simulateDoubleBreak}function Yg(n){let e=n.type.prop(Nu);if(e)return e;let t=n.firstChild,i;if(t&&(i=t.type.prop(j.closedBy))){let r=n.lastChild,s=r&&i.
indexOf(r.name)>-1;return o=>Zg(o,!0,1,void 0,s&&!Kg(o)?r.from:void 0)}return n.parent==null?Xg:null}function Xg(){return 0}var Ll=class n extends mn{constructor(e,t,i){super(e.state,e.options),this.base=
e,this.pos=t,this.context=i}get node(){return this.context.node}static create(e,t,i){return new n(e,t,i)}get textAfter(){return this.textAfterPos(this.pos)}get baseIndent(){return this.baseIndentFor(this.
node)}baseIndentFor(e){let t=this.state.doc.lineAt(e.from);for(;;){let i=e.resolve(t.from);for(;i.parent&&i.parent.from==i.from;)i=i.parent;if(Jg(i,e))break;t=this.state.doc.lineAt(i.from)}return this.
lineIndent(t.from)}continue(){return Lu(this.context.next,this.base,this.pos)}};function Jg(n,e){for(let t=e;t;t=t.parent)if(n==t)return!0;return!1}function Qg(n){let e=n.node,t=e.childAfter(e.from),i=e.
lastChild;if(!t)return null;let r=n.options.simulateBreak,s=n.state.doc.lineAt(t.from),o=r==null||r<=s.from?s.to:Math.min(s.to,r);for(let l=t.to;;){let a=e.childAfter(l);if(!a||a==i)return null;if(!a.
type.isSkipped){if(a.from>=o)return null;let h=/^ */.exec(s.text.slice(t.to-s.from))[0].length;return{from:t.from,to:t.to+h}}l=a.to}}function Zg(n,e,t,i,r){let s=n.textAfter,o=s.match(/^\s*/)[0].length,l=i&&s.slice(o,o+i.length)==i||r==n.pos+o,a=e?Qg(n):null;return a?l?n.column(a.from):n.column(a.to):n.baseIndent+(l?0:n.unit*t)}var rs=class n{constructor(e,t){this.specs=e;let i;function r(l){let a=Ye.newName();return(i||(i=Object.create(null)))["."+a]=l,a}let s=typeof t.all=="string"?t.all:t.all?r(t.all):void 0,o=t.scope;this.
scope=o instanceof qe?l=>l.prop(Kn)==o.data:o?l=>l==o:void 0,this.style=Ml(e.map(l=>({tag:l.tag,class:l.class||r(Object.assign({},l,{tag:null}))})),{all:s}).style,this.module=i?new Ye(i):null,this.themeType=
t.themeType}static define(e,t){return new n(e,t||{})}},Bl=P.define(),Bu=P.define({combine(n){return n.length?[n[0]]:null}});function Dl(n){let e=n.facet(Bl);return e.length?e:n.facet(Bu)}function Iu(n,e){
let t=[e0],i;return n instanceof rs&&(n.module&&t.push(I.styleModule.of(n.module)),i=n.themeType),e?.fallback?t.push(Bu.of(n)):i?t.push(Bl.computeN([I.darkTheme],r=>r.facet(I.darkTheme)==(i=="dark")?[
n]:[])):t.push(Bl.of(n)),t}var Il=class{constructor(e){this.markCache=Object.create(null),this.tree=ht(e.state),this.decorations=this.buildDeco(e,Dl(e.state)),this.decoratedTo=e.viewport.to}update(e){let t=ht(e.state),i=Dl(e.state),
r=i!=Dl(e.startState),{viewport:s}=e.view,o=e.changes.mapPos(this.decoratedTo,1);t.length<s.to&&!r&&t.type==this.tree.type&&o>=s.to?(this.decorations=this.decorations.map(e.changes),this.decoratedTo=o):
(t!=this.tree||e.viewportChanged||r)&&(this.tree=t,this.decorations=this.buildDeco(e.view,i),this.decoratedTo=s.to)}buildDeco(e,t){if(!t||!this.tree.length)return z.none;let i=new vt;for(let{from:r,to:s}of e.
visibleRanges)Cu(this.tree,t,(o,l,a)=>{i.add(o,l,this.markCache[a]||(this.markCache[a]=z.mark({class:a})))},r,s);return i.finish()}},e0=On.high(Ie.fromClass(Il,{decorations:n=>n.decorations})),Q1=rs.define(
[{tag:R.meta,color:"#404740"},{tag:R.link,textDecoration:"underline"},{tag:R.heading,textDecoration:"underline",fontWeight:"bold"},{tag:R.emphasis,fontStyle:"italic"},{tag:R.strong,fontWeight:"bold"},
{tag:R.strikethrough,textDecoration:"line-through"},{tag:R.keyword,color:"#708"},{tag:[R.atom,R.bool,R.url,R.contentSeparator,R.labelName],color:"#219"},{tag:[R.literal,R.inserted],color:"#164"},{tag:[
R.string,R.deleted],color:"#a11"},{tag:[R.regexp,R.escape,R.special(R.string)],color:"#e40"},{tag:R.definition(R.variableName),color:"#00f"},{tag:R.local(R.variableName),color:"#30a"},{tag:[R.typeName,
R.namespace],color:"#085"},{tag:R.className,color:"#167"},{tag:[R.special(R.variableName),R.macroName],color:"#256"},{tag:R.definition(R.propertyName),color:"#00c"},{tag:R.comment,color:"#940"},{tag:R.
invalid,color:"#f00"}]),t0=I.baseTheme({"&.cm-focused .cm-matchingBracket":{backgroundColor:"#328c8252"},"&.cm-focused .cm-nonmatchingBracket":{backgroundColor:"#bb555544"}}),Fu=1e4,Vu="()[]{}",Hu=P.define(
{combine(n){return Vt(n,{afterCursor:!0,brackets:Vu,maxScanDistance:Fu,renderMatch:r0})}}),n0=z.mark({class:"cm-matchingBracket"}),i0=z.mark({class:"cm-nonmatchingBracket"});function r0(n){let e=[],t=n.
matched?n0:i0;return e.push(t.range(n.start.from,n.start.to)),n.end&&e.push(t.range(n.end.from,n.end.to)),e}function Mu(n){let e=[],t=n.facet(Hu);for(let i of n.selection.ranges){if(!i.empty)continue;
let r=at(n,i.head,-1,t)||i.head>0&&at(n,i.head-1,1,t)||t.afterCursor&&(at(n,i.head,1,t)||i.head<n.doc.length&&at(n,i.head+1,-1,t));r&&(e=e.concat(t.renderMatch(r,n)))}return z.set(e,!0)}var s0=Ie.fromClass(
class{constructor(n){this.paused=!1,this.decorations=Mu(n.state)}update(n){(n.docChanged||n.selectionSet||this.paused)&&(n.view.composing?(this.decorations=this.decorations.map(n.changes),this.paused=
!0):(this.decorations=Mu(n.state),this.paused=!1))}},{decorations:n=>n.decorations}),o0=[s0,t0];function Wu(n={}){return[Hu.of(n),o0]}var l0=new j;function Fl(n,e,t){let i=n.prop(e<0?j.openedBy:j.closedBy);
if(i)return i;if(n.name.length==1){let r=t.indexOf(n.name);if(r>-1&&r%2==(e<0?1:0))return[t[r+e]]}return null}function Vl(n){let e=n.type.prop(l0);return e?e(n.node):n}function at(n,e,t,i={}){let r=i.
maxScanDistance||Fu,s=i.brackets||Vu,o=ht(n),l=o.resolveInner(e,t);for(let a=l;a;a=a.parent){let h=Fl(a.type,t,s);if(h&&a.from<a.to){let c=Vl(a);if(c&&(t>0?e>=c.from&&e<c.to:e>c.from&&e<=c.to))return a0(
n,e,t,a,c,h,s)}}return h0(n,e,t,o,l.type,r,s)}function a0(n,e,t,i,r,s,o){let l=i.parent,a={from:r.from,to:r.to},h=0,c=l?.cursor();if(c&&(t<0?c.childBefore(i.from):c.childAfter(i.to)))do if(t<0?c.to<=i.
from:c.from>=i.to){if(h==0&&s.indexOf(c.type.name)>-1&&c.from<c.to){let u=Vl(c);return{start:a,end:u?{from:u.from,to:u.to}:void 0,matched:!0}}else if(Fl(c.type,t,o))h++;else if(Fl(c.type,-t,o)){if(h==
0){let u=Vl(c);return{start:a,end:u&&u.from<u.to?{from:u.from,to:u.to}:void 0,matched:!1}}h--}}while(t<0?c.prevSibling():c.nextSibling());return{start:a,matched:!1}}function h0(n,e,t,i,r,s,o){if(t<0?!e:
e==n.doc.length)return null;let l=t<0?n.sliceDoc(e-1,e):n.sliceDoc(e,e+1),a=o.indexOf(l);if(a<0||a%2==0!=t>0)return null;let h={from:t<0?e-1:e,to:t>0?e+1:e},c=n.doc.iterRange(e,t>0?n.doc.length:0),u=0;
for(let f=0;!c.next().done&&f<=s;){let d=c.value;t<0&&(f+=d.length);let m=e+f*t;for(let g=t>0?0:d.length-1,v=t>0?d.length:-1;g!=v;g+=t){let y=o.indexOf(d[g]);if(!(y<0||i.resolveInner(m+g,1).type!=r))if(y%
2==0==t>0)u++;else{if(u==1)return{start:h,end:{from:m+g,to:m+g+1},matched:y>>1==a>>1};u--}}t>0&&(f+=d.length)}return c.done?{start:h,matched:!1}:null}function c0(n){return{name:n.name||"",token:n.token,
blankLine:n.blankLine||(()=>{}),startState:n.startState||(()=>!0),copyState:n.copyState||u0,indent:n.indent||(()=>null),languageData:n.languageData||{},tokenTable:n.tokenTable||$l,mergeTokens:n.mergeTokens!==
!1}}function u0(n){if(typeof n!="object")return n;let e={};for(let t in n){let i=n[t];e[t]=i instanceof Array?i.slice():i}return e}var Ou=new WeakMap,ss=class n extends qe{constructor(e){let t=$g(e.languageData),
i=c0(e),r,s=new class extends Ni{createParse(o,l,a){return new Hl(r,o,l,a)}};super(t,s,[],e.name),this.topNode=m0(t,this),r=this,this.streamParser=i,this.stateAfter=new j({perNode:!0}),this.tokenTable=
e.tokenTable?new os(i.tokenTable):p0}static define(e){return new n(e)}getIndent(e){let t,{overrideIndentation:i}=e.options;i&&(t=Ou.get(e.state),t!=null&&t<e.pos-1e4&&(t=void 0));let r=jl(this,e.node.
tree,e.node.from,e.node.from,t??e.pos),s,o;if(r?(o=r.state,s=r.pos+1):(o=this.streamParser.startState(e.unit),s=e.node.from),e.pos-s>1e4)return null;for(;s<e.pos;){let a=e.state.doc.lineAt(s),h=Math.min(
e.pos,a.to);if(a.length){let c=i?i(a.from):-1,u=new Bi(a.text,e.state.tabSize,e.unit,c<0?void 0:c);for(;u.pos<h-a.from;)$u(this.streamParser.token,u,o)}else this.streamParser.blankLine(o,e.unit);if(h==
e.pos)break;s=a.to+1}let l=e.lineAt(e.pos);return i&&t==null&&Ou.set(e.state,l.from),this.streamParser.indent(o,/^\s*(.*)/.exec(l.text)[1],e)}get allowsNesting(){return!1}};function jl(n,e,t,i,r){let s=t>=
i&&t+e.length<=r&&e.prop(n.stateAfter);if(s)return{state:n.streamParser.copyState(s),pos:t+e.length};for(let o=e.children.length-1;o>=0;o--){let l=e.children[o],a=t+e.positions[o],h=l instanceof re&&a<
r&&jl(n,l,a,i,r);if(h)return h}return null}function ju(n,e,t,i,r){if(r&&t<=0&&i>=e.length)return e;!r&&t==0&&e.type==n.topNode&&(r=!0);for(let s=e.children.length-1;s>=0;s--){let o=e.positions[s],l=e.
children[s],a;if(o<i&&l instanceof re){if(!(a=ju(n,l,t-o,i-o,r)))break;return r?new re(e.type,e.children.slice(0,s).concat(a),e.positions.slice(0,s+1),o+a.length):a}}return null}function f0(n,e,t,i,r){
for(let s of e){let o=s.from+(s.openStart?25:0),l=s.to-(s.openEnd?25:0),a=o<=t&&l>t&&jl(n,s.tree,0-s.offset,t,l),h;if(a&&a.pos<=i&&(h=ju(n,s.tree,t+s.offset,a.pos+s.offset,!1)))return{state:a.state,tree:h}}
return{state:n.streamParser.startState(r?Gt(r):4),tree:re.empty}}var Hl=class{constructor(e,t,i,r){this.lang=e,this.input=t,this.fragments=i,this.ranges=r,this.stoppedAt=null,this.chunks=[],this.chunkPos=
[],this.chunk=[],this.chunkReused=void 0,this.rangeIndex=0,this.to=r[r.length-1].to;let s=Fi.get(),o=r[0].from,{state:l,tree:a}=f0(e,i,o,this.to,s?.state);this.state=l,this.parsedPos=this.chunkStart=o+
a.length;for(let h=0;h<a.children.length;h++)this.chunks.push(a.children[h]),this.chunkPos.push(a.positions[h]);s&&this.parsedPos<s.viewport.from-1e5&&r.some(h=>h.from<=s.viewport.from&&h.to>=s.viewport.
from)&&(this.state=this.lang.streamParser.startState(Gt(s.state)),s.skipUntilInView(this.parsedPos,s.viewport.from),this.parsedPos=s.viewport.from),this.moveRangeIndex()}advance(){let e=Fi.get(),t=this.
stoppedAt==null?this.to:Math.min(this.to,this.stoppedAt),i=Math.min(t,this.chunkStart+512);for(e&&(i=Math.min(i,e.viewport.to));this.parsedPos<i;)this.parseLine(e);return this.chunkStart<this.parsedPos&&
this.finishChunk(),this.parsedPos>=t?this.finish():e&&this.parsedPos>=e.viewport.to?(e.skipUntilInView(this.parsedPos,t),this.finish()):null}stopAt(e){this.stoppedAt=e}lineAfter(e){let t=this.input.chunk(
e);if(this.input.lineChunks)t==`
`&&(t="");else{let i=t.indexOf(`
`);i>-1&&(t=t.slice(0,i))}return e+t.length<=this.to?t:t.slice(0,this.to-e)}nextLine(){let e=this.parsedPos,t=this.lineAfter(e),i=e+t.length;for(let r=this.rangeIndex;;){let s=this.ranges[r].to;if(s>=
i||(t=t.slice(0,s-(i-t.length)),r++,r==this.ranges.length))break;let o=this.ranges[r].from,l=this.lineAfter(o);t+=l,i=o+l.length}return{line:t,end:i}}skipGapsTo(e,t,i){for(;;){let r=this.ranges[this.rangeIndex].
to,s=e+t;if(i>0?r>s:r>=s)break;let o=this.ranges[++this.rangeIndex].from;t+=o-r}return t}moveRangeIndex(){for(;this.ranges[this.rangeIndex].to<this.parsedPos;)this.rangeIndex++}emitToken(e,t,i,r){let s=4;
if(this.ranges.length>1){r=this.skipGapsTo(t,r,1),t+=r;let l=this.chunk.length;r=this.skipGapsTo(i,r,-1),i+=r,s+=this.chunk.length-l}let o=this.chunk.length-4;return this.lang.streamParser.mergeTokens&&
s==4&&o>=0&&this.chunk[o]==e&&this.chunk[o+2]==t?this.chunk[o+2]=i:this.chunk.push(e,t,i,s),r}parseLine(e){let{line:t,end:i}=this.nextLine(),r=0,{streamParser:s}=this.lang,o=new Bi(t,e?e.state.tabSize:
4,e?Gt(e.state):2);if(o.eol())s.blankLine(this.state,o.indentUnit);else for(;!o.eol();){let l=$u(s.token,o,this.state);if(l&&(r=this.emitToken(this.lang.tokenTable.resolve(l),this.parsedPos+o.start,this.
parsedPos+o.pos,r)),o.start>1e4)break}this.parsedPos=i,this.moveRangeIndex(),this.parsedPos<this.to&&this.parsedPos++}finishChunk(){let e=re.build({buffer:this.chunk,start:this.chunkStart,length:this.
parsedPos-this.chunkStart,nodeSet:d0,topID:0,maxBufferLength:512,reused:this.chunkReused});e=new re(e.type,e.children,e.positions,e.length,[[this.lang.stateAfter,this.lang.streamParser.copyState(this.
state)]]),this.chunks.push(e),this.chunkPos.push(this.chunkStart-this.ranges[0].from),this.chunk=[],this.chunkReused=void 0,this.chunkStart=this.parsedPos}finish(){return new re(this.lang.topNode,this.
chunks,this.chunkPos,this.parsedPos-this.ranges[0].from).balance()}};function $u(n,e,t){e.start=e.pos;for(let i=0;i<10;i++){let r=n(e,t);if(e.pos>e.start)return r}throw new Error("Stream parser failed\
 to advance stream.")}var $l=Object.create(null),Hi=[Pe.none],d0=new Qr(Hi),Ru=[],Du=Object.create(null),zu=Object.create(null);for(let[n,e]of[["variable","variableName"],["variable-2","variableName.s\
pecial"],["string-2","string.special"],["def","variableName.definition"],["tag","tagName"],["attribute","attributeName"],["type","typeName"],["builtin","variableName.standard"],["qualifier","modifier"],
["error","invalid"],["header","heading"],["property","propertyName"]])zu[n]=qu($l,e);var os=class{constructor(e){this.extra=e,this.table=Object.assign(Object.create(null),zu)}resolve(e){return e?this.
table[e]||(this.table[e]=qu(this.extra,e)):0}},p0=new os($l);function Pl(n,e){Ru.indexOf(n)>-1||(Ru.push(n),console.warn(e))}function qu(n,e){let t=[];for(let l of e.split(" ")){let a=[];for(let h of l.
split(".")){let c=n[h]||R[h];c?typeof c=="function"?a.length?a=a.map(c):Pl(h,`Modifier ${h} used at start of tag`):a.length?Pl(h,`Tag ${h} used as modifier`):a=Array.isArray(c)?c:[c]:Pl(h,`Unknown hig\
hlighting tag ${h}`)}for(let h of a)t.push(h)}if(!t.length)return 0;let i=e.replace(/ /g,"_"),r=i+" "+t.map(l=>l.id),s=Du[r];if(s)return s.id;let o=Du[r]=Pe.define({id:Hi.length,name:i,props:[ku({[i]:t})]});
return Hi.push(o),o.id}function m0(n,e){let t=Pe.define({id:Hi.length,name:"Document",props:[Kn.add(()=>n),Nu.add(()=>i=>e.getIndent(i))],top:!0});return Hi.push(t),t}var Z1={rtl:z.mark({class:"cm-iso",inclusive:!0,attributes:{dir:"rtl"},bidiIsolate:ie.RTL}),ltr:z.mark({class:"cm-iso",inclusive:!0,attributes:{dir:"ltr"},bidiIsolate:ie.LTR}),auto:z.mark({class:"cm-i\
so",inclusive:!0,attributes:{dir:"auto"},bidiIsolate:null})};var g0=n=>{let{state:e}=n,t=e.doc.lineAt(e.selection.main.from),i=Xl(n.state,t.from);return i.line?v0(n):i.block?w0(n):!1};function Yl(n,e){return({state:t,dispatch:i})=>{if(t.readOnly)return!1;let r=n(
e,t);return r?(i(t.update(r)),!0):!1}}var v0=Yl(k0,0);var y0=Yl(ef,0);var w0=Yl((n,e)=>ef(n,e,x0(e)),0);function Xl(n,e){let t=n.languageDataAt("commentTokens",e,1);return t.length?t[0]:{}}var ji=50;function b0(n,{open:e,close:t},i,r){let s=n.sliceDoc(i-ji,i),o=n.sliceDoc(
r,r+ji),l=/\s*$/.exec(s)[0].length,a=/^\s*/.exec(o)[0].length,h=s.length-l;if(s.slice(h-e.length,h)==e&&o.slice(a,a+t.length)==t)return{open:{pos:i-l,margin:l&&1},close:{pos:r+a,margin:a&&1}};let c,u;
r-i<=2*ji?c=u=n.sliceDoc(i,r):(c=n.sliceDoc(i,i+ji),u=n.sliceDoc(r-ji,r));let f=/^\s*/.exec(c)[0].length,d=/\s*$/.exec(u)[0].length,m=u.length-d-t.length;return c.slice(f,f+e.length)==e&&u.slice(m,m+t.
length)==t?{open:{pos:i+f+e.length,margin:/\s/.test(c.charAt(f+e.length))?1:0},close:{pos:r-d-t.length,margin:/\s/.test(u.charAt(m-1))?1:0}}:null}function x0(n){let e=[];for(let t of n.selection.ranges){
let i=n.doc.lineAt(t.from),r=t.to<=i.to?i:n.doc.lineAt(t.to);r.from>i.from&&r.from==t.to&&(r=t.to==i.to+1?i:n.doc.lineAt(t.to-1));let s=e.length-1;s>=0&&e[s].to>i.from?e[s].to=r.to:e.push({from:i.from+
/^\s*/.exec(i.text)[0].length,to:r.to})}return e}function ef(n,e,t=e.selection.ranges){let i=t.map(s=>Xl(e,s.from).block);if(!i.every(s=>s))return null;let r=t.map((s,o)=>b0(e,i[o],s.from,s.to));if(n!=
2&&!r.every(s=>s))return{changes:e.changes(t.map((s,o)=>r[o]?[]:[{from:s.from,insert:i[o].open+" "},{from:s.to,insert:" "+i[o].close}]))};if(n!=1&&r.some(s=>s)){let s=[];for(let o=0,l;o<r.length;o++)if(l=
r[o]){let a=i[o],{open:h,close:c}=l;s.push({from:h.pos-a.open.length,to:h.pos+h.margin},{from:c.pos-c.margin,to:c.pos+a.close.length})}return{changes:s}}return null}function k0(n,e,t=e.selection.ranges){
let i=[],r=-1;e:for(let{from:s,to:o}of t){let l=i.length,a=1e9,h;for(let c=s;c<=o;){let u=e.doc.lineAt(c);if(h==null&&(h=Xl(e,u.from).line,!h))continue e;if(u.from>r&&(s==o||o>u.from)){r=u.from;let f=/^\s*/.
exec(u.text)[0].length,d=f==u.length,m=u.text.slice(f,f+h.length)==h?f:-1;f<u.text.length&&f<a&&(a=f),i.push({line:u,comment:m,token:h,indent:f,empty:d,single:!1})}c=u.to+1}if(a<1e9)for(let c=l;c<i.length;c++)
i[c].indent<i[c].line.text.length&&(i[c].indent=a);i.length==l+1&&(i[l].single=!0)}if(n!=2&&i.some(s=>s.comment<0&&(!s.empty||s.single))){let s=[];for(let{line:l,token:a,indent:h,empty:c,single:u}of i)
(u||!c)&&s.push({from:l.from+h,insert:a+" "});let o=e.changes(s);return{changes:o,selection:e.selection.map(o,1)}}else if(n!=1&&i.some(s=>s.comment>=0)){let s=[];for(let{line:o,comment:l,token:a}of i)
if(l>=0){let h=o.from+l,c=h+a.length;o.text[c-o.from]==" "&&c++,s.push({from:h,to:c})}return{changes:s}}return null}var ql=Ke.define(),S0=Ke.define(),C0=P.define(),tf=P.define({combine(n){return Vt(n,
{minDepth:100,newGroupDelay:500,joinToEvent:(e,t)=>t},{minDepth:Math.max,newGroupDelay:Math.min,joinToEvent:(e,t)=>(i,r)=>e(i,r)||t(i,r)})}}),nf=Ne.define({create(){return gn.empty},update(n,e){let t=e.
state.facet(tf),i=e.annotation(ql);if(i){let a=ct.fromTransaction(e,i.selection),h=i.side,c=h==0?n.undone:n.done;return a?c=hs(c,c.length,t.minDepth,a):c=lf(c,e.startState.selection),new gn(h==0?i.rest:
c,h==0?c:i.rest)}let r=e.annotation(S0);if((r=="full"||r=="before")&&(n=n.isolate()),e.annotation(ve.addToHistory)===!1)return e.changes.empty?n:n.addMapping(e.changes.desc);let s=ct.fromTransaction(e),
o=e.annotation(ve.time),l=e.annotation(ve.userEvent);return s?n=n.addChanges(s,o,l,t,e):e.selection&&(n=n.addSelection(e.startState.selection,o,l,t.newGroupDelay)),(r=="full"||r=="after")&&(n=n.isolate()),
n},toJSON(n){return{done:n.done.map(e=>e.toJSON()),undone:n.undone.map(e=>e.toJSON())}},fromJSON(n){return new gn(n.done.map(ct.fromJSON),n.undone.map(ct.fromJSON))}});function rf(n={}){return[nf,tf.of(
n),I.domEventHandlers({beforeinput(e,t){let i=e.inputType=="historyUndo"?sf:e.inputType=="historyRedo"?Ul:null;return i?(e.preventDefault(),i(t)):!1}})]}function cs(n,e){return function({state:t,dispatch:i}){if(!e&&t.readOnly)return!1;let r=t.field(nf,!1);if(!r)return!1;let s=r.pop(n,t,e);return s?(i(s),!0):!1}}var sf=cs(0,!1),Ul=cs(1,!1),E0=cs(0,!0),
A0=cs(1,!0);var ct=class n{constructor(e,t,i,r,s){this.changes=e,this.effects=t,this.mapped=i,this.startSelection=r,this.selectionsAfter=s}setSelAfter(e){return new n(this.changes,this.effects,this.mapped,this.startSelection,
e)}toJSON(){var e,t,i;return{changes:(e=this.changes)===null||e===void 0?void 0:e.toJSON(),mapped:(t=this.mapped)===null||t===void 0?void 0:t.toJSON(),startSelection:(i=this.startSelection)===null||i===
void 0?void 0:i.toJSON(),selectionsAfter:this.selectionsAfter.map(r=>r.toJSON())}}static fromJSON(e){return new n(e.changes&&Re.fromJSON(e.changes),[],e.mapped&&Mt.fromJSON(e.mapped),e.startSelection&&
A.fromJSON(e.startSelection),e.selectionsAfter.map(A.fromJSON))}static fromTransaction(e,t){let i=Ze;for(let r of e.startState.facet(C0)){let s=r(e);s.length&&(i=i.concat(s))}return!i.length&&e.changes.
empty?null:new n(e.changes.invert(e.startState.doc),i,void 0,t||e.startState.selection,Ze)}static selection(e){return new n(void 0,Ze,void 0,void 0,e)}};function hs(n,e,t,i){let r=e+1>t+20?e-t-1:0,s=n.
slice(r,e);return s.push(i),s}function T0(n,e){let t=[],i=!1;return n.iterChangedRanges((r,s)=>t.push(r,s)),e.iterChangedRanges((r,s,o,l)=>{for(let a=0;a<t.length;){let h=t[a++],c=t[a++];l>=h&&o<=c&&(i=
!0)}}),i}function _0(n,e){return n.ranges.length==e.ranges.length&&n.ranges.filter((t,i)=>t.empty!=e.ranges[i].empty).length===0}function of(n,e){return n.length?e.length?n.concat(e):n:e}var Ze=[],M0=200;
function lf(n,e){if(n.length){let t=n[n.length-1],i=t.selectionsAfter.slice(Math.max(0,t.selectionsAfter.length-M0));return i.length&&i[i.length-1].eq(e)?n:(i.push(e),hs(n,n.length-1,1e9,t.setSelAfter(
i)))}else return[ct.selection([e])]}function O0(n){let e=n[n.length-1],t=n.slice();return t[n.length-1]=e.setSelAfter(e.selectionsAfter.slice(0,e.selectionsAfter.length-1)),t}function zl(n,e){if(!n.length)
return n;let t=n.length,i=Ze;for(;t;){let r=R0(n[t-1],e,i);if(r.changes&&!r.changes.empty||r.effects.length){let s=n.slice(0,t);return s[t-1]=r,s}else e=r.mapped,t--,i=r.selectionsAfter}return i.length?
[ct.selection(i)]:Ze}function R0(n,e,t){let i=of(n.selectionsAfter.length?n.selectionsAfter.map(l=>l.map(e)):Ze,t);if(!n.changes)return ct.selection(i);let r=n.changes.map(e),s=e.mapDesc(n.changes,!0),
o=n.mapped?n.mapped.composeDesc(s):s;return new ct(r,X.mapEffects(n.effects,e),o,n.startSelection.map(s),i)}var D0=/^(input\.type|delete)($|\.)/,gn=class n{constructor(e,t,i=0,r=void 0){this.done=e,this.
undone=t,this.prevTime=i,this.prevUserEvent=r}isolate(){return this.prevTime?new n(this.done,this.undone):this}addChanges(e,t,i,r,s){let o=this.done,l=o[o.length-1];return l&&l.changes&&!l.changes.empty&&
e.changes&&(!i||D0.test(i))&&(!l.selectionsAfter.length&&t-this.prevTime<r.newGroupDelay&&r.joinToEvent(s,T0(l.changes,e.changes))||i=="input.type.compose")?o=hs(o,o.length-1,r.minDepth,new ct(e.changes.
compose(l.changes),of(X.mapEffects(e.effects,l.changes),l.effects),l.mapped,l.startSelection,Ze)):o=hs(o,o.length,r.minDepth,e),new n(o,Ze,t,i)}addSelection(e,t,i,r){let s=this.done.length?this.done[this.
done.length-1].selectionsAfter:Ze;return s.length>0&&t-this.prevTime<r&&i==this.prevUserEvent&&i&&/^select($|\.)/.test(i)&&_0(s[s.length-1],e)?this:new n(lf(this.done,e),this.undone,t,i)}addMapping(e){
return new n(zl(this.done,e),zl(this.undone,e),this.prevTime,this.prevUserEvent)}pop(e,t,i){let r=e==0?this.done:this.undone;if(r.length==0)return null;let s=r[r.length-1],o=s.selectionsAfter[0]||(s.startSelection?
s.startSelection.map(s.changes.invertedDesc,1):t.selection);if(i&&s.selectionsAfter.length)return t.update({selection:s.selectionsAfter[s.selectionsAfter.length-1],annotations:ql.of({side:e,rest:O0(r),
selection:o}),userEvent:e==0?"select.undo":"select.redo",scrollIntoView:!0});if(s.changes){let l=r.length==1?Ze:r.slice(0,r.length-1);return s.mapped&&(l=zl(l,s.mapped)),t.update({changes:s.changes,selection:s.
startSelection,effects:s.effects,annotations:ql.of({side:e,rest:l,selection:o}),filter:!1,userEvent:e==0?"undo":"redo",scrollIntoView:!0})}else return null}};gn.empty=new gn(Ze,Ze);var af=[{key:"Mod-z",
run:sf,preventDefault:!0},{key:"Mod-y",mac:"Mod-Shift-z",run:Ul,preventDefault:!0},{linux:"Ctrl-Shift-z",run:Ul,preventDefault:!0},{key:"Mod-u",run:E0,preventDefault:!0},{key:"Alt-u",mac:"Mod-Shift-u",
run:A0,preventDefault:!0}];function Xn(n,e){return A.create(n.ranges.map(e),n.mainIndex)}function ut(n,e){return n.update({selection:e,scrollIntoView:!0,userEvent:"select"})}function ft({state:n,dispatch:e},t){
let i=Xn(n.selection,t);return i.eq(n.selection,!0)?!1:(e(ut(n,i)),!0)}function us(n,e){return A.cursor(e?n.to:n.from)}function hf(n,e){return ft(n,t=>t.empty?n.moveByChar(t,e):us(t,e))}function Ee(n){
return n.textDirectionAt(n.state.selection.main.head)==ie.LTR}var cf=n=>hf(n,!Ee(n)),uf=n=>hf(n,Ee(n));function ff(n,e){return ft(n,t=>t.empty?n.moveByGroup(t,e):us(t,e))}var P0=n=>ff(n,!Ee(n)),N0=n=>ff(n,Ee(n));var hk=typeof Intl<"u"&&Intl.Segmenter?new Intl.Segmenter(void 0,{granularity:"word"}):null;function L0(n,e,t){if(e.type.prop(t))return!0;let i=e.to-e.from;return i&&(i>2||/[^\s,.;:]/.test(n.sliceDoc(e.from,e.to)))||e.firstChild}function fs(n,e,t){let i=ht(n).resolveInner(e.head),r=t?j.closedBy:
j.openedBy;for(let a=e.head;;){let h=t?i.childAfter(a):i.childBefore(a);if(!h)break;L0(n,h,r)?i=h:a=t?h.to:h.from}let s=i.type.prop(r),o,l;return s&&(o=t?at(n,i.from,1):at(n,i.to,-1))&&o.matched?l=t?o.
end.to:o.end.from:l=t?i.to:i.from,A.cursor(l,t?-1:1)}var B0=n=>ft(n,e=>fs(n.state,e,!Ee(n))),I0=n=>ft(n,e=>fs(n.state,e,Ee(n)));function df(n,e){return ft(n,t=>{if(!t.empty)return us(t,e);let i=n.moveVertically(
t,e);return i.head!=t.head?i:n.moveToLineBoundary(t,e)})}var pf=n=>df(n,!1),mf=n=>df(n,!0);function gf(n){let e=n.scrollDOM.clientHeight<n.scrollDOM.scrollHeight-2,t=0,i=0,r;if(e){for(let s of n.state.
facet(I.scrollMargins)){let o=s(n);o?.top&&(t=Math.max(o?.top,t)),o?.bottom&&(i=Math.max(o?.bottom,i))}r=n.scrollDOM.clientHeight-t-i}else r=(n.dom.ownerDocument.defaultView||window).innerHeight;return{
marginTop:t,marginBottom:i,selfScroll:e,height:Math.max(n.defaultLineHeight,r-5)}}function vf(n,e){let t=gf(n),{state:i}=n,r=Xn(i.selection,o=>o.empty?n.moveVertically(o,e,t.height):us(o,e));if(r.eq(i.
selection))return!1;let s;if(t.selfScroll){let o=n.coordsAtPos(i.selection.main.head),l=n.scrollDOM.getBoundingClientRect(),a=l.top+t.marginTop,h=l.bottom-t.marginBottom;o&&o.top>a&&o.bottom<h&&(s=I.scrollIntoView(
r.main.head,{y:"start",yMargin:o.top-a}))}return n.dispatch(ut(i,r),{effects:s}),!0}var Uu=n=>vf(n,!1),Gl=n=>vf(n,!0);function Kt(n,e,t){let i=n.lineBlockAt(e.head),r=n.moveToLineBoundary(e,t);if(r.head==
e.head&&r.head!=(t?i.to:i.from)&&(r=n.moveToLineBoundary(e,t,!1)),!t&&r.head==i.from&&i.length){let s=/^\s*/.exec(n.state.sliceDoc(i.from,Math.min(i.from+100,i.to)))[0].length;s&&e.head!=i.from+s&&(r=
A.cursor(i.from+s))}return r}var F0=n=>ft(n,e=>Kt(n,e,!0)),V0=n=>ft(n,e=>Kt(n,e,!1)),H0=n=>ft(n,e=>Kt(n,e,!Ee(n))),W0=n=>ft(n,e=>Kt(n,e,Ee(n))),j0=n=>ft(n,e=>n.moveToLineBoundary(e,!1,!1)),$0=n=>ft(n,
e=>n.moveToLineBoundary(e,!0,!1));function z0(n,e,t){let i=!1,r=Xn(n.selection,s=>{let o=at(n,s.head,-1)||at(n,s.head,1)||s.head>0&&at(n,s.head-1,1)||s.head<n.doc.length&&at(n,s.head+1,-1);if(!o||!o.end)
return s;i=!0;let l=o.start.from==s.head?o.end.to:o.end.from;return t?A.range(s.anchor,l):A.cursor(l)});return i?(e(ut(n,r)),!0):!1}var q0=({state:n,dispatch:e})=>z0(n,e,!1);function et(n,e,t){let i=Xn(n.state.selection,r=>{r.undirectional&&r.head>=r.anchor!=e&&(r=A.range(r.head,r.anchor));let s=t(r);return A.range(r.anchor,s.head,s.goalColumn,s.bidiLevel||void 0,s.assoc)});
return i.eq(n.state.selection)?!1:(n.dispatch(ut(n.state,i)),!0)}function yf(n,e){return et(n,e,t=>n.moveByChar(t,e))}var wf=n=>yf(n,!Ee(n)),bf=n=>yf(n,Ee(n));function xf(n,e){return et(n,e,t=>n.moveByGroup(t,e))}var U0=n=>xf(n,!Ee(n)),G0=n=>xf(n,Ee(n));var K0=n=>{let e=!Ee(n);return et(n,e,t=>fs(n.state,t,e))},Y0=n=>{let e=Ee(n);return et(n,e,t=>fs(n.state,t,e))};function kf(n,e){return et(n,e,t=>n.moveVertically(t,e))}var Sf=n=>kf(n,!1),Cf=n=>kf(n,
!0);function Ef(n,e){return et(n,e,t=>n.moveVertically(t,e,gf(n).height))}var Gu=n=>Ef(n,!1),Ku=n=>Ef(n,!0),X0=n=>et(n,!0,e=>Kt(n,e,!0)),J0=n=>et(n,!1,e=>Kt(n,e,!1)),Q0=n=>{let e=!Ee(n);return et(n,e,
t=>Kt(n,t,e))},Z0=n=>{let e=Ee(n);return et(n,e,t=>Kt(n,t,e))},ev=n=>et(n,!1,e=>A.cursor(n.lineBlockAt(e.head).from)),tv=n=>et(n,!0,e=>A.cursor(n.lineBlockAt(e.head).to)),Yu=({state:n,dispatch:e})=>(e(
ut(n,{anchor:0})),!0),Xu=({state:n,dispatch:e})=>(e(ut(n,{anchor:n.doc.length})),!0),Ju=({state:n,dispatch:e})=>(e(ut(n,{anchor:n.selection.main.anchor,head:0})),!0),Qu=({state:n,dispatch:e})=>(e(ut(n,
{anchor:n.selection.main.anchor,head:n.doc.length})),!0),nv=({state:n,dispatch:e})=>(e(n.update({selection:{anchor:0,head:n.doc.length},userEvent:"select"})),!0),iv=({state:n,dispatch:e})=>{let t=ds(n).
map(({from:i,to:r})=>A.undirectionalRange(i,Math.min(r+1,n.doc.length)));return e(n.update({selection:A.create(t),userEvent:"select"})),!0},rv=({state:n,dispatch:e})=>{let t=Xn(n.selection,i=>{let r=ht(
n),s=r.resolveStack(i.from,1);if(i.empty){let o=r.resolveStack(i.from,-1);o.node.from>=s.node.from&&o.node.to<=s.node.to&&(s=o)}for(let o=s;o;o=o.next){let{node:l}=o;if((l.from<i.from&&l.to>=i.to||l.to>
i.to&&l.from<=i.from)&&o.next)return A.undirectionalRange(l.from,l.to)}return i});return t.eq(n.selection)?!1:(e(ut(n,t)),!0)};function Af(n,e){let{state:t}=n,i=t.selection,r=t.selection.ranges.slice();
for(let s of t.selection.ranges){let o=t.doc.lineAt(s.head);if(e?o.to<n.state.doc.length:o.from>0)for(let l=s;;){let a=n.moveVertically(l,e);if(a.head<o.from||a.head>o.to){r.some(h=>h.head==a.head)||r.
push(a);break}else{if(a.head==l.head)break;l=a}}}return r.length==i.ranges.length?!1:(n.dispatch(ut(t,A.create(r,r.length-1))),!0)}var sv=n=>Af(n,!1),ov=n=>Af(n,!0),lv=({state:n,dispatch:e})=>{let t=n.
selection,i=null;return t.ranges.length>1?i=A.create([t.main]):t.main.empty||(i=A.create([A.cursor(t.main.head)])),i?(e(ut(n,i)),!0):!1};function $i(n,e){if(n.state.readOnly)return!1;let t="delete.sel\
ection",{state:i}=n,r=i.changeByRange(s=>{let{from:o,to:l}=s;if(o==l){let a=e(s);a<o?(t="delete.backward",a=as(n,a,!1)):a>o&&(t="delete.forward",a=as(n,a,!0)),o=Math.min(o,a),l=Math.max(l,a)}else o=as(
n,o,!1),l=as(n,l,!0);return o==l?{range:s}:{changes:{from:o,to:l},range:A.cursor(o,o<s.head?-1:1)}});return r.changes.empty?!1:(n.dispatch(i.update(r,{scrollIntoView:!0,userEvent:t,effects:t=="delete.\
selection"?I.announce.of(i.phrase("Selection deleted")):void 0})),!0)}function as(n,e,t){if(n instanceof I)for(let i of n.state.facet(I.atomicRanges).map(r=>r(n)))i.between(e,e,(r,s)=>{r<e&&s>e&&(e=t?
s:r)});return e}var Tf=(n,e,t)=>$i(n,i=>{let r=i.from,{state:s}=n,o=s.doc.lineAt(r),l,a;if(t&&!e&&r>o.from&&r<o.from+200&&!/[^ \t]/.test(l=o.text.slice(0,r-o.from))){if(l[l.length-1]=="	")return r-1;let h=on(
l,s.tabSize),c=h%Gt(s)||Gt(s);for(let u=0;u<c&&l[l.length-1-u]==" ";u++)r--;a=r}else a=ye(o.text,r-o.from,e,e)+o.from,a==r&&o.number!=(e?s.doc.lines:1)?a+=e?1:-1:!e&&/[\ufe00-\ufe0f]/.test(o.text.slice(
a-o.from,r-o.from))&&(a=ye(o.text,a-o.from,!1,!1)+o.from);return a}),Kl=n=>Tf(n,!1,!0);var _f=n=>Tf(n,!0,!1),Mf=(n,e)=>$i(n,t=>{let i=t.head,{state:r}=n,s=r.doc.lineAt(i),o=r.charCategorizer(i);for(let l=null;;){if(i==(e?s.to:s.from)){i==t.head&&s.number!=(e?r.doc.lines:1)&&(i+=e?1:-1);
break}let a=ye(s.text,i-s.from,e)+s.from,h=s.text.slice(Math.min(i,a)-s.from,Math.max(i,a)-s.from),c=o(h);if(l!=null&&c!=l)break;(h!=" "||i!=t.head)&&(l=c),i=a}return i}),Of=n=>Mf(n,!1),av=n=>Mf(n,!0);var hv=n=>$i(n,e=>{let t=n.lineBlockAt(e.head).to;return e.head<t?t:Math.min(n.state.doc.length,e.head+1)});var cv=n=>$i(n,e=>{let t=n.moveToLineBoundary(e,!1).head;return e.head>t?t:Math.max(0,e.head-1)}),uv=n=>$i(n,e=>{let t=n.moveToLineBoundary(e,!0).head;return e.head<t?t:Math.min(n.state.doc.length,e.head+
1)});var fv=({state:n,dispatch:e})=>{if(n.readOnly)return!1;let t=n.changeByRange(i=>({changes:{from:i.from,to:i.to,insert:q.of(["",""])},range:A.cursor(i.from)}));return e(n.update(t,{scrollIntoView:!0,userEvent:"\
input"})),!0},dv=({state:n,dispatch:e})=>{if(n.readOnly)return!1;let t=n.changeByRange(i=>{if(!i.empty||i.from==0||i.from==n.doc.length)return{range:i};let r=i.from,s=n.doc.lineAt(r),o=r==s.from?r-1:ye(
s.text,r-s.from,!1)+s.from,l=r==s.to?r+1:ye(s.text,r-s.from,!0)+s.from;return{changes:{from:o,to:l,insert:n.doc.slice(r,l).append(n.doc.slice(o,r))},range:A.cursor(l)}});return t.changes.empty?!1:(e(n.
update(t,{scrollIntoView:!0,userEvent:"move.character"})),!0)};function ds(n){let e=[],t=-1;for(let i of n.selection.ranges){let r=n.doc.lineAt(i.from),s=n.doc.lineAt(i.to);if(!i.empty&&i.to==s.from&&
(s=n.doc.lineAt(i.to-1)),t>=r.number){let o=e[e.length-1];o.to=s.to,o.ranges.push(i)}else e.push({from:r.from,to:s.to,ranges:[i]});t=s.number+1}return e}function Rf(n,e,t){if(n.readOnly)return!1;let i=[],
r=[];for(let s of ds(n)){if(t?s.to==n.doc.length:s.from==0)continue;let o=n.doc.lineAt(t?s.to+1:s.from-1),l=o.length+1;if(t){i.push({from:s.to,to:o.to},{from:s.from,insert:o.text+n.lineBreak});for(let a of s.
ranges)r.push(A.range(Math.min(n.doc.length,a.anchor+l),Math.min(n.doc.length,a.head+l)))}else{i.push({from:o.from,to:s.from},{from:s.to,insert:n.lineBreak+o.text});for(let a of s.ranges)r.push(A.range(
a.anchor-l,a.head-l))}}return i.length?(e(n.update({changes:i,scrollIntoView:!0,selection:A.create(r,n.selection.mainIndex),userEvent:"move.line"})),!0):!1}var pv=({state:n,dispatch:e})=>Rf(n,e,!1),mv=({
state:n,dispatch:e})=>Rf(n,e,!0);function Df(n,e,t){if(n.readOnly)return!1;let i=[];for(let s of ds(n))t?i.push({from:s.from,insert:n.doc.slice(s.from,s.to)+n.lineBreak}):i.push({from:s.to,insert:n.lineBreak+
n.doc.slice(s.from,s.to)});let r=n.changes(i);return e(n.update({changes:r,selection:n.selection.map(r,t?1:-1),scrollIntoView:!0,userEvent:"input.copyline"})),!0}var gv=({state:n,dispatch:e})=>Df(n,e,
!1),vv=({state:n,dispatch:e})=>Df(n,e,!0),yv=n=>{if(n.state.readOnly)return!1;let{state:e}=n,t=e.changes(ds(e).map(({from:r,to:s})=>(r>0?r--:s<e.doc.length&&s++,{from:r,to:s}))),i=Xn(e.selection,r=>{let s;
if(n.lineWrapping){let o=n.lineBlockAt(r.head),l=n.coordsAtPos(r.head,r.assoc||1);l&&(s=o.bottom+n.documentTop-l.bottom+n.defaultLineHeight/2)}return n.moveVertically(r,!0,s)}).map(t);return n.dispatch(
{changes:t,selection:i,scrollIntoView:!0,userEvent:"delete.line"}),!0};function wv(n,e){if(/\(\)|\[\]|\{\}/.test(n.sliceDoc(e-1,e+1)))return{from:e,to:e};let t=ht(n).resolveInner(e),i=t.childBefore(e),r=t.childAfter(e),s;return i&&r&&i.to<=e&&r.from>=e&&(s=i.type.prop(j.
closedBy))&&s.indexOf(r.name)>-1&&n.doc.lineAt(i.to).from==n.doc.lineAt(r.from).from&&!/\S/.test(n.sliceDoc(i.to,r.from))?{from:i.to,to:r.from}:null}var Zu=Pf(!1),bv=Pf(!0);function Pf(n){return({state:e,
dispatch:t})=>{if(e.readOnly)return!1;let i=e.changeByRange(r=>{let{from:s,to:o}=r,l=e.doc.lineAt(s),a=!n&&s==o&&wv(e,s);n&&(s=o=(o<=l.to?l:e.doc.lineAt(o)).to);let h=new mn(e,{simulateBreak:s,simulateDoubleBreak:!!a}),
c=Wl(h,s);for(c==null&&(c=on(/^\s*/.exec(e.doc.lineAt(s).text)[0],e.tabSize));o<l.to&&/\s/.test(l.text[o-l.from]);)o++;a?{from:s,to:o}=a:s>l.from&&s<l.from+100&&!/\S/.test(l.text.slice(0,s))&&(s=l.from);
let u=["",Wi(e,c)];return a&&u.push(Wi(e,h.lineIndent(l.from,-1))),{changes:{from:s,to:o,insert:q.of(u)},range:A.cursor(s+1+u[1].length)}});return t(e.update(i,{scrollIntoView:!0,userEvent:"input"})),
!0}}function Jl(n,e){let t=-1;return n.changeByRange(i=>{let r=[];for(let o=i.from;o<=i.to;){let l=n.doc.lineAt(o);l.number>t&&(i.empty||i.to>l.from)&&(e(l,r,i),t=l.number),o=l.to+1}let s=n.changes(r);
return{changes:r,range:A.range(s.mapPos(i.anchor,1),s.mapPos(i.head,1))}})}var xv=({state:n,dispatch:e})=>{if(n.readOnly)return!1;let t=Object.create(null),i=new mn(n,{overrideIndentation:s=>{let o=t[s];
return o??-1}}),r=Jl(n,(s,o,l)=>{let a=Wl(i,s.from);if(a==null)return;/\S/.test(s.text)||(a=0);let h=/^\s*/.exec(s.text)[0],c=Wi(n,a);(h!=c||l.from<s.from+h.length)&&(t[s.from]=a,o.push({from:s.from,to:s.
from+h.length,insert:c}))});return r.changes.empty||e(n.update(r,{userEvent:"indent"})),!0},kv=({state:n,dispatch:e})=>n.readOnly?!1:(e(n.update(Jl(n,(t,i)=>{i.push({from:t.from,insert:n.facet(ls)})}),
{userEvent:"input.indent"})),!0),Sv=({state:n,dispatch:e})=>n.readOnly?!1:(e(n.update(Jl(n,(t,i)=>{let r=/^\s*/.exec(t.text)[0];if(!r)return;let s=on(r,n.tabSize),o=0,l=Wi(n,Math.max(0,s-Gt(n)));for(;o<
r.length&&o<l.length&&r.charCodeAt(o)==l.charCodeAt(o);)o++;i.push({from:t.from+o,to:t.from+r.length,insert:l.slice(o)})}),{userEvent:"delete.dedent"})),!0),Cv=n=>(n.setTabFocusMode(),!0);var Ev=[{key:"Ctrl-b",run:cf,shift:wf,preventDefault:!0},{key:"Ctrl-f",run:uf,shift:bf},{key:"Ctrl-p",run:pf,shift:Sf},{key:"Ctrl-n",run:mf,shift:Cf},{key:"Ctrl-a",run:j0,shift:ev},{key:"Ctrl-e",run:$0,
shift:tv},{key:"Ctrl-d",run:_f},{key:"Ctrl-h",run:Kl},{key:"Ctrl-k",run:hv},{key:"Ctrl-Alt-h",run:Of},{key:"Ctrl-o",run:fv},{key:"Ctrl-t",run:dv},{key:"Ctrl-v",run:Gl}],Av=[{key:"ArrowLeft",run:cf,shift:wf,
preventDefault:!0},{key:"Mod-ArrowLeft",mac:"Alt-ArrowLeft",run:P0,shift:U0,preventDefault:!0},{mac:"Cmd-ArrowLeft",run:H0,shift:Q0,preventDefault:!0},{key:"ArrowRight",run:uf,shift:bf,preventDefault:!0},
{key:"Mod-ArrowRight",mac:"Alt-ArrowRight",run:N0,shift:G0,preventDefault:!0},{mac:"Cmd-ArrowRight",run:W0,shift:Z0,preventDefault:!0},{key:"ArrowUp",run:pf,shift:Sf,preventDefault:!0},{mac:"Cmd-Arrow\
Up",run:Yu,shift:Ju},{mac:"Ctrl-ArrowUp",run:Uu,shift:Gu},{key:"ArrowDown",run:mf,shift:Cf,preventDefault:!0},{mac:"Cmd-ArrowDown",run:Xu,shift:Qu},{mac:"Ctrl-ArrowDown",run:Gl,shift:Ku},{key:"PageUp",
run:Uu,shift:Gu},{key:"PageDown",run:Gl,shift:Ku},{key:"Home",run:V0,shift:J0,preventDefault:!0},{key:"Mod-Home",run:Yu,shift:Ju},{key:"End",run:F0,shift:X0,preventDefault:!0},{key:"Mod-End",run:Xu,shift:Qu},
{key:"Enter",run:Zu,shift:Zu},{key:"Mod-a",run:nv},{key:"Backspace",run:Kl,shift:Kl,preventDefault:!0},{key:"Delete",run:_f,preventDefault:!0},{key:"Mod-Backspace",mac:"Alt-Backspace",run:Of,preventDefault:!0},
{key:"Mod-Delete",mac:"Alt-Delete",run:av,preventDefault:!0},{mac:"Mod-Backspace",run:cv,preventDefault:!0},{mac:"Mod-Delete",run:uv,preventDefault:!0}].concat(Ev.map(n=>({mac:n.key,run:n.run,shift:n.
shift}))),Nf=[{key:"Alt-ArrowLeft",mac:"Ctrl-ArrowLeft",run:B0,shift:K0},{key:"Alt-ArrowRight",mac:"Ctrl-ArrowRight",run:I0,shift:Y0},{key:"Alt-ArrowUp",run:pv},{key:"Shift-Alt-ArrowUp",run:gv},{key:"\
Alt-ArrowDown",run:mv},{key:"Shift-Alt-ArrowDown",run:vv},{key:"Mod-Alt-ArrowUp",run:sv},{key:"Mod-Alt-ArrowDown",run:ov},{key:"Escape",run:lv},{key:"Mod-Enter",run:bv},{key:"Alt-l",mac:"Ctrl-l",run:iv},
{key:"Mod-i",run:rv,preventDefault:!0},{key:"Mod-[",run:Sv},{key:"Mod-]",run:kv},{key:"Mod-Alt-\\",run:xv},{key:"Shift-Mod-k",run:yv},{key:"Shift-Mod-\\",run:q0},{key:"Mod-/",run:g0},{key:"Alt-A",mac:"\
Ctrl-A",run:y0},{key:"Ctrl-m",mac:"Shift-Alt-m",run:Cv}].concat(Av);function Lf(n){Bf(n,"start");var e={},t=n.languageData||{},i=!1;for(var r in n)if(r!=t&&n.hasOwnProperty(r))for(var s=e[r]=[],o=n[r],l=0;l<o.length;l++){var a=o[l];s.push(new Mv(a,n)),(a.indent||a.dedent)&&
(i=!0)}return{name:t.name,startState:function(){return{state:"start",pending:null,indent:i?[]:null}},copyState:function(h){var c={state:h.state,pending:h.pending,indent:h.indent&&h.indent.slice(0)};return h.
stack&&(c.stack=h.stack.slice(0)),c},token:Ov(e),indent:Rv(e,t),mergeTokens:t.mergeTokens,languageData:t}}function Bf(n,e){if(!n.hasOwnProperty(e))throw new Error("Undefined state "+e+" in simple mode")}
function Tv(n,e){if(!n)return/(?:)/;var t="";return n instanceof RegExp?(n.ignoreCase&&(t="i"),n.unicode&&(t+="u"),n=n.source):n=String(n),new RegExp((e===!1?"":"^")+"(?:"+n+")",t)}function _v(n){if(!n)
return null;if(n.apply)return n;if(typeof n=="string")return n.replace(/\./g," ");for(var e=[],t=0;t<n.length;t++)e.push(n[t]&&n[t].replace(/\./g," "));return e}function Mv(n,e){(n.next||n.push)&&Bf(e,
n.next||n.push),this.regex=Tv(n.regex),this.token=_v(n.token),this.data=n}function Ov(n){return function(e,t){if(t.pending){var i=t.pending.shift();return t.pending.length==0&&(t.pending=null),e.pos+=
i.text.length,i.token}for(var r=n[t.state],s=0;s<r.length;s++){var o=r[s],l=(!o.data.sol||e.sol())&&e.match(o.regex);if(l){o.data.next?t.state=o.data.next:o.data.push?((t.stack||(t.stack=[])).push(t.state),
t.state=o.data.push):o.data.pop&&t.stack&&t.stack.length&&(t.state=t.stack.pop()),o.data.indent&&t.indent.push(e.indentation()+e.indentUnit),o.data.dedent&&t.indent.pop();var a=o.token;if(a&&a.apply&&
(a=a(l)),l.length>2&&o.token&&typeof o.token!="string"){t.pending=[];for(var h=2;h<l.length;h++)l[h]&&t.pending.push({text:l[h],token:o.token[h-1]});return e.backUp(l[0].length-(l[1]?l[1].length:0)),a[0]}else
return a&&a.join?a[0]:a}}return e.next(),null}}function Rv(n,e){return function(t,i){if(t.indent==null||e.dontIndentStates&&e.dontIndentStates.indexOf(t.state)>-1)return null;var r=t.indent.length-1,s=n[t.
state];e:for(;;){for(var o=0;o<s.length;o++){var l=s[o];if(l.data.dedent&&l.data.dedentIfLineStart!==!1){var a=l.regex.exec(i);if(a&&a[0]){r--,(l.next||l.push)&&(s=n[l.next||l.push]),i=i.slice(a[0].length);
continue e}}}break}return r<0?0:t.indent[r]}}var ms=class{constructor(e,t,i){this.from=e,this.to=t,this.diagnostic=i}},vn=class n{constructor(e,t,i){this.diagnostics=e,this.panel=t,this.selected=i}static init(e,t,i){let r=i.facet(zi).markerFilter;
r&&(e=r(e,i));let s=e.slice().sort((d,m)=>d.from-m.from||d.to-m.to),o=new vt,l=[],a=0,h=i.doc.iter(),c=0,u=i.doc.length;for(let d=0;;){let m=d==s.length?null:s[d];if(!m&&!l.length)break;let g,v;if(l.length)
g=a,v=l.reduce((w,x)=>Math.min(w,x.to),m&&m.from>g?m.from:1e8);else{if(g=m.from,g>u)break;v=m.to,l.push(m),d++}for(;d<s.length;){let w=s[d];if(w.from==g&&(w.to>w.from||w.to==g))l.push(w),d++,v=Math.min(
w.to,v);else{v=Math.min(w.from,v);break}}v=Math.min(v,u);let y=!1;if(l.some(w=>w.from==g&&(w.to==v||v==u))&&(y=g==v,!y&&v-g<10)){let w=g-(c+h.value.length);w>0&&(h.next(w),c=g);for(let x=g;;){if(x>=v){
y=!0;break}if(!h.lineBreak&&c+h.value.length>x)break;x=c+h.value.length,c+=h.value.length,h.next()}}let b=Hv(l);if(y)o.add(g,g,z.widget({widget:new Ql(b),diagnostics:l.slice()}));else{let w=l.reduce((x,S)=>S.
markClass?x+" "+S.markClass:x,"");o.add(g,v,z.mark({class:"cm-lintRange cm-lintRange-"+b+w,diagnostics:l.slice(),inclusiveEnd:l.some(x=>x.to>v)}))}if(a=v,a==u)break;for(let w=0;w<l.length;w++)l[w].to<=
a&&l.splice(w--,1)}let f=o.finish();return new n(f,t,Jn(f))}};function Jn(n,e=null,t=0){let i=null;return n.between(t,1e9,(r,s,{spec:o})=>{if(!(e&&o.diagnostics.indexOf(e)<0))if(!i)i=new ms(r,s,e||o.diagnostics[0]);else{
if(o.diagnostics.indexOf(i.diagnostic)<0)return!1;i=new ms(i.from,s,i.diagnostic)}}),i}function Dv(n,e){let t=e.pos,i=e.end||t,r=n.state.facet(zi).hideOn(n,t,i);if(r!=null)return r;let s=n.startState.
doc.lineAt(e.pos);return!!(n.effects.some(o=>o.is(Zl))||n.changes.touchesRange(s.from,Math.max(s.to,i)))}function Pv(n,e){return n.field(dt,!1)?e:e.concat(X.appendConfig.of(jv))}function Vf(n,e){return{
effects:Pv(n,[Zl.of(e)])}}var Zl=X.define(),Hf=X.define(),Wf=X.define(),dt=Ne.define({create(){return new vn(z.none,null,null)},update(n,e){if(e.docChanged&&n.diagnostics.size){let t=n.diagnostics.map(
e.changes),i=null,r=n.panel;if(n.selected){let s=e.changes.mapPos(n.selected.from,1);i=Jn(t,n.selected.diagnostic,s)||Jn(t,null,s)}!t.size&&r&&e.state.facet(zi).autoPanel&&(r=null),n=new vn(t,r,i)}for(let t of e.
effects)if(t.is(Zl)){let i=e.state.facet(zi).autoPanel?t.value.length?vs.open:null:n.panel;n=vn.init(t.value,i,e.state)}else t.is(Hf)?n=new vn(n.diagnostics,t.value?vs.open:null,n.selected):t.is(Wf)&&
(n=new vn(n.diagnostics,n.panel,t.value));return n},provide:n=>[$r.from(n,e=>e.panel),I.decorations.from(n,e=>e.diagnostics)]});var Nv=z.mark({class:"cm-lintRange cm-lintRange-active"});function Lv(n,e,t){let{diagnostics:i}=n.state.field(dt),r,s=-1,o=-1;i.between(e-(t<0?1:0),e+(t>0?1:0),(a,h,{spec:c})=>{if(e>=a&&e<=h&&(a==h||(e>
a||t>0)&&(e<h||t<0)))return r=c.diagnostics,s=a,o=h,!1});let l=n.state.facet(zi).tooltipFilter;return r&&l&&(r=l(r,n.state)),r?{pos:s,end:o,above:!0,create(){return{dom:Bv(n,r)}}}:null}function Bv(n,e){
return je("ul",{class:"cm-tooltip-lint"},e.map(t=>$f(n,t,!1)))}var If=n=>{let e=n.state.field(dt,!1);return!e||!e.panel?!1:(n.dispatch({effects:Hf.of(!1)}),!0)};var zi=P.define({combine(n){return{sources:n.map(e=>e.source).filter(e=>e!=null),...Vt(n.map(e=>e.config),{delay:750,markerFilter:null,tooltipFilter:null,needsRefresh:null,hideOn:()=>null},{delay:Math.
max,markerFilter:Ff,tooltipFilter:Ff,needsRefresh:(e,t)=>e?t?i=>e(i)||t(i):e:t,hideOn:(e,t)=>e?t?(i,r,s)=>e(i,r,s)||t(i,r,s):e:t,autoPanel:(e,t)=>e||t})}}});function Ff(n,e){return n?e?(t,i)=>e(n(t,i),
i):n:e}function jf(n){let e=[];if(n)e:for(let{name:t}of n){for(let i=0;i<t.length;i++){let r=t[i];if(/[a-zA-Z]/.test(r)&&!e.some(s=>s.toLowerCase()==r.toLowerCase())){e.push(r);continue e}}e.push("")}return e}
function $f(n,e,t){var i;let r=t?jf(e.actions):[];return je("li",{class:"cm-diagnostic cm-diagnostic-"+e.severity},je("span",{class:"cm-diagnosticText"},e.renderMessage?e.renderMessage(n):e.message),(i=
e.actions)===null||i===void 0?void 0:i.map((s,o)=>{let l=0,a=d=>{if(d.preventDefault(),l>Date.now()-100)return;let m=Jn(n.state.field(dt).diagnostics,e);m&&s.apply(n,m.from,m.to),l=Date.now()},{name:h}=s,
c=r[o]?h.indexOf(r[o]):-1,u=c<0?h:[h.slice(0,c),je("u",h.slice(c,c+1)),h.slice(c+1)],f=s.markClass?" "+s.markClass:"";return je("button",{type:"button",class:"cm-diagnosticAction"+f,onclick:a,onmousedown:a,
"aria-label":` Action: ${h}${c<0?"":` (access key "${r[o]})"`}.`},u)}),e.source&&je("div",{class:"cm-diagnosticSource"},e.source))}var Ql=class extends xt{constructor(e){super(),this.sev=e}eq(e){return e.
sev==this.sev}toDOM(){return je("span",{class:"cm-lintPoint cm-lintPoint-"+this.sev})}},gs=class{constructor(e,t){this.diagnostic=t,this.id="item_"+Math.floor(Math.random()*4294967295).toString(16),this.
dom=$f(e,t,!0),this.dom.id=this.id,this.dom.setAttribute("role","option")}},vs=class n{constructor(e){this.view=e,this.items=[];let t=r=>{if(!(r.ctrlKey||r.altKey||r.metaKey)){if(r.keyCode==27)If(this.
view),this.view.focus();else if(r.keyCode==38||r.keyCode==33)this.moveSelection((this.selectedIndex-1+this.items.length)%this.items.length);else if(r.keyCode==40||r.keyCode==34)this.moveSelection((this.
selectedIndex+1)%this.items.length);else if(r.keyCode==36)this.moveSelection(0);else if(r.keyCode==35)this.moveSelection(this.items.length-1);else if(r.keyCode==13)this.view.focus();else if(r.keyCode>=
65&&r.keyCode<=90&&this.selectedIndex>=0){let{diagnostic:s}=this.items[this.selectedIndex],o=jf(s.actions);for(let l=0;l<o.length;l++)if(o[l].toUpperCase().charCodeAt(0)==r.keyCode){let a=Jn(this.view.
state.field(dt).diagnostics,s);a&&s.actions[l].apply(e,a.from,a.to)}}else return;r.preventDefault()}},i=r=>{for(let s=0;s<this.items.length;s++)this.items[s].dom.contains(r.target)&&this.moveSelection(
s)};this.list=je("ul",{tabIndex:0,role:"listbox","aria-label":this.view.state.phrase("Diagnostics"),onkeydown:t,onclick:i}),this.dom=je("div",{class:"cm-panel-lint"},this.list,je("button",{type:"butto\
n",name:"close","aria-label":this.view.state.phrase("close"),onclick:()=>If(this.view)},"\xD7")),this.update()}get selectedIndex(){let e=this.view.state.field(dt).selected;if(!e)return-1;for(let t=0;t<
this.items.length;t++)if(this.items[t].diagnostic==e.diagnostic)return t;return-1}update(){let{diagnostics:e,selected:t}=this.view.state.field(dt),i=0,r=!1,s=null,o=new Set;for(e.between(0,this.view.state.
doc.length,(l,a,{spec:h})=>{for(let c of h.diagnostics){if(o.has(c))continue;o.add(c);let u=-1,f;for(let d=i;d<this.items.length;d++)if(this.items[d].diagnostic==c){u=d;break}u<0?(f=new gs(this.view,c),
this.items.splice(i,0,f),r=!0):(f=this.items[u],u>i&&(this.items.splice(i,u-i),r=!0)),t&&f.diagnostic==t.diagnostic?f.dom.hasAttribute("aria-selected")||(f.dom.setAttribute("aria-selected","true"),s=f):
f.dom.hasAttribute("aria-selected")&&f.dom.removeAttribute("aria-selected"),i++}});i<this.items.length&&!(this.items.length==1&&this.items[0].diagnostic.from<0);)r=!0,this.items.pop();this.items.length==
0&&(this.items.push(new gs(this.view,{from:-1,to:-1,severity:"info",message:this.view.state.phrase("No diagnostics")})),r=!0),s?(this.list.setAttribute("aria-activedescendant",s.id),this.view.requestMeasure(
{key:this,read:()=>({sel:s.dom.getBoundingClientRect(),panel:this.list.getBoundingClientRect()}),write:({sel:l,panel:a})=>{let h=a.height/this.list.offsetHeight;l.top<a.top?this.list.scrollTop-=(a.top-
l.top)/h:l.bottom>a.bottom&&(this.list.scrollTop+=(l.bottom-a.bottom)/h)}})):this.selectedIndex<0&&this.list.removeAttribute("aria-activedescendant"),r&&this.sync()}sync(){let e=this.list.firstChild;function t(){
let i=e;e=i.nextSibling,i.remove()}for(let i of this.items)if(i.dom.parentNode==this.list){for(;e!=i.dom;)t();e=i.dom.nextSibling}else this.list.insertBefore(i.dom,e);for(;e;)t()}moveSelection(e){if(this.
selectedIndex<0)return;let t=this.view.state.field(dt),i=Jn(t.diagnostics,this.items[e].diagnostic);i&&this.view.dispatch({selection:{anchor:i.from,head:i.to},scrollIntoView:!0,effects:Wf.of(i)})}static open(e){
return new n(e)}};function Iv(n,e='viewBox="0 0 40 40"'){return`url('data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" ${e}>${encodeURIComponent(n)}</svg>')`}function ps(n){return Iv(`<path d\
="m0 2.5 l2 -1.5 l1 0 l2 1.5 l1 0" stroke="${n}" fill="none" stroke-width=".7"/>`,'width="6" height="3"')}var Fv=I.baseTheme({".cm-diagnostic":{padding:"3px 6px 3px 8px",marginLeft:"-1px",display:"blo\
ck",whiteSpace:"pre-wrap"},".cm-diagnostic-error":{borderLeft:"5px solid #d11"},".cm-diagnostic-warning":{borderLeft:"5px solid orange"},".cm-diagnostic-info":{borderLeft:"5px solid #999"},".cm-diagno\
stic-hint":{borderLeft:"5px solid #66d"},".cm-diagnosticAction":{font:"inherit",border:"none",padding:"2px 4px",backgroundColor:"#444",color:"white",borderRadius:"3px",marginLeft:"8px",cursor:"pointer"},
".cm-diagnosticSource":{fontSize:"70%",opacity:.7},".cm-lintRange":{backgroundPosition:"left bottom",backgroundRepeat:"repeat-x",paddingBottom:"0.7px"},".cm-lintRange-error":{backgroundImage:ps("#f11")},
".cm-lintRange-warning":{backgroundImage:ps("orange")},".cm-lintRange-info":{backgroundImage:ps("#999")},".cm-lintRange-hint":{backgroundImage:ps("#66d")},".cm-lintRange-active":{backgroundColor:"#ffd\
d9980"},".cm-tooltip-lint":{padding:0,margin:0},".cm-lintPoint":{position:"relative","&:after":{content:'""',position:"absolute",bottom:0,left:"-2px",borderLeft:"3px solid transparent",borderRight:"3p\
x solid transparent",borderBottom:"4px solid #d11"}},".cm-lintPoint-warning":{"&:after":{borderBottomColor:"orange"}},".cm-lintPoint-info":{"&:after":{borderBottomColor:"#999"}},".cm-lintPoint-hint":{
"&:after":{borderBottomColor:"#66d"}},".cm-panel.cm-panel-lint":{position:"relative","& ul":{maxHeight:"100px",overflowY:"auto","& [aria-selected]":{backgroundColor:"#ddd","& u":{textDecoration:"under\
line"}},"&:focus [aria-selected]":{background_fallback:"#bdf",backgroundColor:"Highlight",color_fallback:"white",color:"HighlightText"},"& u":{textDecoration:"none"},padding:0,margin:0},"& [name=close\
]":{position:"absolute",top:"0",right:"2px",background:"inherit",border:"none",font:"inherit",padding:0,margin:0}},"&dark .cm-lintRange-active":{backgroundColor:"#86714a80"},"&dark .cm-panel.cm-panel-\
lint ul":{"& [aria-selected]":{backgroundColor:"#2e343e"}}});function Vv(n){return n=="error"?4:n=="warning"?3:n=="info"?2:1}function Hv(n){let e="hint",t=1;for(let i of n){let r=Vv(i.severity);r>t&&(t=
r,e=i.severity)}return e}var Wv=du(Lv,{hideOn:Dv}),jv=[dt,I.decorations.compute([dt],n=>{let{selected:e,panel:t}=n.field(dt);return!e||!t||e.from==e.to?z.none:z.set([Nv.range(e.from,e.to)])}),Wv,Fv];var zf=(n,e)=>({[n]:[{regex:e,token:"string",next:"start"},{regex:/\\?./,token:"string"}]}),$v=ss.define(Lf({start:[{regex:/#.*/,token:"comment"},{regex:/"""/,token:"string",next:"double"},{regex:/'''/,
token:"string",next:"single"},{regex:/"(?:[^\\"]|\\.)*"?|'(?:[^\\']|\\.)*'?/,token:"string"},{regex:/<[^\s<>"{}]*>/,token:"typeName"},{regex:/[?$][\w\u00c0-\uffff]+/,token:"variableName"},{regex:/ev:\w*/,
token:"propertyName"},{regex:/[\w\u00c0-\uffff-]*:[\w\u00c0-\uffff%-]*/,token:"typeName"},{regex:/[+-]?\d+(?:\.\d+)?|true\b|false\b/,token:"number"},{regex:/@?[A-Za-z][\w-]*/,token:"keyword"}],...zf("\
double",/"""/),...zf("single",/'''/)})),qf="given";function Yt(n){let{label:e,text:t,set:i,hint:r="",isLarge:s,problems:o}=n,[l,a]=[me(null),me(null)],[h,c]=[n.view??a,me(i)];return c.current=i,oi(()=>(h.
current=new I({parent:l.current??void 0,doc:t,extensions:[[$v,Iu(Eu),Wu(),cu(r)],[rf(),vl.of([...Nf,...af])],[s?pu():[],I.lineWrapping,oe.readOnly.of(!i)],I.contentAttributes.of({"aria-label":e,tabindex:"\
0"}),I.updateListener.of(u=>{u.docChanged&&!u.transactions.some(d=>d.isUserEvent(qf))&&c.current?.(u.state.doc.toString())})]}),()=>h.current?.destroy()),[e]),oi(()=>{let u=h.current?.state;if(u&&!u.doc.
eq(u.toText(t))){let f={from:0,to:u.doc.length,insert:t};h.current?.dispatch({changes:f,userEvent:qf})}},[t]),Te(()=>{let u=h.current?.state;if(!u||!o)return;let f=o.map(d=>({...Gf(u.doc,d),severity:d.
severity,message:`${d.message}; ${d.help}`}));h.current?.dispatch(Vf(u,f))},[o]),p("div",{ref:l,class:s?"code large":"code"})}function Uf(n,e){let{from:t,to:i}=Gf(n.state.doc,e);n.dispatch({selection:{
anchor:t,head:i},scrollIntoView:!0}),n.focus()}function Gf(n,{line:e,column:t,endColumn:i}){let r=n.line(Math.min(e,n.lines)),s=o=>r.from+Array.from(r.text).slice(0,o-1).join("").length;return{from:s(
t),to:s(i)}}var Kf=Date.parse("2026-01-01T00:00:00Z");function zv({wait:n="",update:e="",origin:t,event:i,fields:r={}}){return{wait:String(n),event:i,origin:t,text:i?JSON.stringify(r):e}}function qv({wait:n,event:e,
origin:t,text:i},r){let s={wait:n.trim()||void 0};if(e===void 0)return i.trim()?{...s,update:i,origin:t}:s;try{return{...s,event:e.trim(),fields:JSON.parse(i.trim()||"{}")}}catch(o){throw new Error(`T\
he fields of step ${r+1} are not JSON: ${kn(o)}`,{cause:o})}}function Yf({graph:n,turtle:e,name:t,start:i={steps:[{}]}}){let r={data:i.data??"",steps:i.steps.map(zv)},[{data:s,steps:o},l]=Sn(`sample o\
f ${t}`,r),[a,h]=W(),c=JSON.stringify([e,s,o]),u=a?.of===c?a.results:[],f=async()=>{let v={graph:n,turtle:e,sample:{...i,data:s,steps:o.map(qv)}},y=await de("POST","drafts/try",v),[b]=y.valid?[]:y.problems;
if(b)throw new Error(`Mend the rules first. Line ${b.line}: ${b.message}`);h({of:c,results:y.steps})},d=v=>l({data:s,steps:v}),m=(v,y)=>p("button",{type:"button",onClick:()=>d([...o,y]),children:v}),g=[
m("Add an update",{wait:"",text:""}),m("Add an event",{wait:"",event:"",text:""})];return p(ce,{title:"Try it",children:p(gt,{verb:"Try",submit:f,tools:g,children:[p("p",{class:"muted",children:"On an\
 empty store and a virtual clock, with the draft's prefixes. Nothing is saved or sent."}),p("div",{class:"field",children:["Data that is there before",p(Yt,{label:"Data that is there before",text:s,set:v=>l(
{data:v,steps:o}),hint:"Turtle or TriG"})]}),o.map((v,y)=>p("fieldset",{class:"stack",children:[p("legend",{children:["Step ",y+1]}),p(Uv,{step:v,place:y+1,set:b=>d(b?o.with(y,b):o.toSpliced(y,1))}),p(
"div",{"aria-live":"polite",children:u[y]&&p(Gv,{result:u[y]})})]},y))]})})}function Uv(n){let{step:e,place:t,set:i}=n,r=e.event!==void 0;return p(D,{children:[p("div",{class:"tools bottom",children:[
p(tt,{label:"First wait",hint:"such as PT5M or P3D",value:e.wait,set:s=>i({...e,wait:s})}),r&&p(tt,{label:"External rule",required:!0,value:e.event??"",set:s=>i({...e,event:s})}),p("button",{type:"but\
ton","aria-label":`Remove step ${t}`,onClick:()=>i(),children:"Remove"})]}),p(Yt,{label:`${r?"Fields":"Update"} of step ${t}`,hint:r?"Its fields, as JSON":"A SPARQL update, or nothing to only wait",text:e.
text,set:s=>i({...e,text:s})})]})}function Gv({result:n}){let{error:e,fired:t,calls:i,failures:r,misses:s,open:o}=n,l=c=>Date.parse(c)>Kf?`after ${sr(Date.parse(c)-Kf)}`:"at the start",a=(c,u,f,d)=>p(
D,{children:[c.items.map(m=>p("li",{children:[p(Me,{tone:u,children:f})," ",p("span",{children:d(m)})]})),c.more>0&&p("li",{class:"muted",children:["and ",Z(c.more)," more"]})]}),h=({name:c,fields:u},f)=>p(
D,{children:[p("b",{children:c})," ",f," ",p(Ge,{fields:u})]});return p("ul",{class:"result",children:[e&&p("li",{class:"alarm",children:_e(e)}),!e&&!t.items.length&&p("li",{class:"muted",children:"No\
thing fired."}),a(t,"good","Fired",c=>h(c,l(c.time))),a(i,"good","Ran",c=>h(c,l(c.time))),a(r,"bad","Failed",c=>c),a(s,"warn","Missed",c=>h(c,`since ${c.explanation}`)),a(o,"plain","Waits",c=>h(c,`in \
stage ${c.stage}`))]})}var Kv=300,Yv={title:"New rule",turtle:`@prefix ev: <http://EventFramework/Schema/> .
@prefix :   <http://example.org/> .

:NameAdded a ev:AtomicEvent ;
  ev:on ev:Insert ;
  ev:match "?thing :name ?name" ;
  ev:takeAction [ a ev:Log ; ev:body "{{ thing }} is called {{ name }}" ] .
`,sample:{steps:[{update:'INSERT DATA { :a :name "Alpha" }'}]}};async function Jf(n){return(await Y("documents",{graph:n})).items[0]}function Qf({graph:n,example:e}){let t=J(async()=>(n&&await Jf(n))??
null,[n]);if(!n){let{title:i,turtle:r,sample:s}=H.find(({id:l})=>l===e)??Yv,o={graph:`urn:rules:${e==="blank"?"mine":e}`,turtle:r};return p(Xf,{title:i,start:o,sample:s})}return p(te,{loaded:t,children:i=>i?
p(Xf,{title:i.isFile?i.name:n,start:{graph:n,turtle:i.turtle??""},old:i,sample:H.find(({turtle:r})=>r===i.turtle)?.sample}):p(D,{children:[p(le,{title:"No such document"}),p(se,{children:["It may have\
 been deleted. ",p("a",{href:"#/edit",children:"See those that there are"})]})]})})}function Xf({title:n,start:e,old:t,sample:i}){let r=Ve(),s={...e,base:t?.turtle},[o,l]=Sn(`draft ${t?"of":"for"} ${e.
graph}`,s),{graph:a,turtle:h,base:c}=o,{verdict:u,error:f}=Xv({graph:a,turtle:h}),d=me(null),m=Bs(()=>u?.problems.filter(k=>k.document===u.document),[u]),g=mt("rules/data",{graph:a}),v=(k,C,E)=>{let L=Number(
k.headers.get("triplewire-dropped"));return l(void 0),r.reload(),location.hash=E,C+(L?` That dropped ${$(L,"open instance")}.`:"")},y=async()=>{let{valid:k,rules:C}=await de("POST","drafts/check",{graph:a,
turtle:h});if(!k)throw new Error("Nothing was saved. Mend the errors above first.");let E=(await Jf(a))?.turtle,L=t?"Somebody has saved this graph since you began. Replace their version?":`There are r\
ules in ${a} already. Replace them?`;if(E!==void 0&&E!==c&&!await li(L,"Replace"))return;let _=await xn(g,{method:"PUT",headers:{"content-type":"text/turtle"},body:h}),T=C.sort((N,B)=>h.indexOf(`:${B}\
 `)-h.indexOf(`:${N} `))[0],V=`Saved ${$(C.length,"rule")}.`;return v(_,V,T?K`#/rules/${T}`:"#/edit")},b=async()=>v(await xn(g,{method:"DELETE"}),`Deleted ${a}.`,"#/edit"),w=()=>(l(void 0),Promise.resolve(
void 0)),x=h!==e.turtle,S=p(D,{children:[x&&p(ge,{label:"Revert",confirm:"Throw away your changes?",run:w}),t&&p(ge,{label:"Delete",confirm:`Delete the rules of ${a}, and their open instances?`,run:b}),
x&&p("span",{class:"muted",children:"Not saved. This tab keeps your draft."})]});return p(D,{children:[p(le,{title:n}),p("div",{class:"columns",children:[t?.isFile?p("div",{class:"stack",children:[p(ue,
{tone:"plain",children:"These rules come from a file. Change it there, and the server reloads it."}),p(Yt,{label:"Turtle",isLarge:!0,text:h,problems:m})]}):p(gt,{verb:"Save",submit:y,tools:S,children:[
!t&&p(tt,{label:"Save as the graph",required:!0,value:a,set:k=>l({...o,graph:k.trim()})}),p(Yt,{label:"Turtle",isLarge:!0,text:h,set:k=>l({...o,turtle:k}),problems:m,view:d}),p("div",{role:"status","a\
ria-label":"Check",children:f?p("p",{class:"notice bad",children:_e(f)}):u&&p(Jv,{verdict:u,show:k=>d.current&&Uf(d.current,k)})}),t&&p("p",{class:"muted",children:"A rule whose stages, key or conditi\
ons change loses its open instances."})]}),p(Yf,{graph:a,turtle:h,name:e.graph,start:i})]})]})}function Xv(n){let[e,t]=W(n);Te(()=>{let o=setTimeout(()=>t(n),Kv);return()=>clearTimeout(o)},[n.graph,n.
turtle]);let{data:i,error:r}=J(()=>de("POST","drafts/check",e),[e]),s=me(i);return s.current=i??s.current,{verdict:s.current,error:r}}function Jv({verdict:n,show:e}){let{valid:t,problems:i,rules:r,document:s}=n;
return p(D,{children:[i.map(o=>p("p",{class:`notice ${o.severity==="error"?"bad":"warn"}`,children:[o.document===s?p("button",{type:"button",class:"link",onClick:()=>e(o),children:["Line ",o.line]}):`${o.
document}, line ${o.line}`,": ",o.message,"; ",o.help]})),t&&p("p",{class:"notice good",children:["No errors. It has ",$(r.length,"rule"),"."]})]})}var Zf={done:["good","Delivered"],split:["plain","For each row"],pending:["warn","Pending"],dead:["bad","Dead letter"],discarded:["plain","Discarded"]};function ed({id:n}){let e=J(()=>Y(K`firings/${n}`),
[n]),t=e.data?.event.data.rule;return p(D,{children:[p(le,{title:t?`Firing of ${t}`:"Firing"}),p(te,{loaded:e,otherwise:p("a",{href:"#/firings",children:"See the latest firings"}),children:()=>null}),
p("ol",{class:"timeline","aria-label":"Timeline",children:[e.data&&p(Qv,{...e.data}),(e.data??e.error)&&p(nd,{id:n,rule:t})]}),e.data&&p("details",{children:[p("summary",{children:"The CloudEvent"}),p(
"pre",{children:JSON.stringify(e.data.event,null,2)})]})]})}function Qn(n){let{time:e,tone:t="plain",after:i,children:r}=n,s=e&&i?Date.parse(e)-Date.parse(i):0;return p("li",{class:t,children:[p("div",
{class:"when muted",children:[e&&p(ke,{time:e})," ",s>0&&p("small",{children:[sr(s)," later"]})]}),p("div",{class:"what",children:r})]})}function Qv({event:n,causes:e,change:t}){let{data:i,time:r}=n,[
s,o]=[e[0],e.at(-1)];return p(D,{children:[e.map((l,a)=>p(Zv,{cause:l,after:e[a-1]?.time})),s?.stage&&p(nd,{id:s.id,rule:i.rule,isOfStages:!0}),t&&p(td,{change:t,time:r,listed:i.inserted&&i}),p(Qn,{time:r,
after:o?.time,tone:"good",children:[p("h2",{children:[p(Zt,{name:i.rule})," fired"]}),p(Ge,{fields:i.fields}),!t&&!o&&i.commit&&p("p",{class:"muted",children:["Completed by commit ",i.commit,"."]}),e.
length>=16&&p("p",{class:"muted",children:"It keeps its first cause and the 15 latest."})]})]})}function Zv({cause:n,after:e}){let{id:t,isKept:i,rule:r,time:s,stage:o,fields:l,change:a}=n;return p(D,{
children:[a&&p(td,{change:a,time:s,after:e}),p(Qn,{time:s,after:a?void 0:e,children:[p("h2",{children:[o?`Stage ${o} took `:"It came from ",i?p("a",{href:K`#/firings/${t}`,children:r}):r]}),p(Ge,{fields:l})]})]})}
function td(n){let{change:e,time:t,after:i,listed:r}=n,{commit:s,state:o,size:l=0,origin:a}=e,{inserted:h=[],deleted:c=[]}=r??e,u=h.length+c.length,f={kept:`changed ${$(l,"quad")}`,backfill:"was a bac\
kfill",forgotten:""};return p(Qn,{time:t,after:i,children:[p("h2",{children:["Commit ",s," ",f[o]," ",a&&p(Me,{tone:"plain",children:["from ",a]})]}),p(th,{inserted:h,deleted:c}),o==="forgotten"&&!u&&
p("p",{class:"muted",children:"Its quads are no longer kept. Raise keep-changes to keep more."}),l>u&&p("p",{class:"muted",children:u?`Shown: ${Z(u)} that the rule matched.`:"None fits the rule as it \
is now."})]})}function nd(n){let{id:e,rule:t,isOfStages:i}=n,{loaded:r,pager:s}=It(K`firings/${e}/deliveries`,{},be),{items:o=[],isWhole:l=!0}=r.data??{},a=o.filter(c=>!i||c.rule===t&&c.stage&&!c.timedOut),
h=l?r.data&&t&&!o.length&&"No action was queued for it.":"Older attempts are no longer kept. Raise keep-attempts to keep more.";return p(D,{children:[a.map(c=>p(Qn,{time:c.log[0]?.time,tone:Zf[c.state][0],
children:p(ey,{trail:c,reload:r.reload})},c.id)),!i&&t&&(r.error??h)&&p(Qn,{children:p("p",{class:"muted",children:r.error??h})}),s&&p(Qn,{children:s})]})}function ey({trail:n,reload:e}){let{id:t,action:i,
rule:r,stage:s,timedOut:o,state:l,nextAttempt:a,log:h}=n,[c,u]=Zf[l];return p(D,{children:[p("div",{class:"heading",children:[p("h2",{children:[Cn(i)," ",p(Me,{tone:c,children:u})]}),(l==="dead"||l===
"pending")&&p(Hs,{id:t,reload:e})]}),s&&p("p",{class:"muted",children:["Since stage ",s," of ",p(Zt,{name:r})," ",o?"timed out":"was complete","."]}),p("ol",{class:"attempts",children:[h.filter(({what:f})=>f!==
"queued").map(({time:f,what:d,millis:m,answer:g,rows:v})=>p("li",{class:d==="failed"?"alarm":void 0,children:[p(ke,{time:f})," ",g?p(He,{text:_e(g),most:400}):v===void 0?`${_e(d)} by request`:`Its que\
ry found ${$(v,"row")}`," ",m!==void 0&&p("span",{class:"muted",children:["(",Z(m)," ms)"]})]})),l==="pending"&&p("li",{class:"muted",children:a?p(D,{children:["The next attempt is at ",p(ke,{time:a}),
"."]}):"It is under way, or waits behind earlier firings of its key."})]})]})}function id({query:n}){let e=n.get("rule")??"",[t,i]=W(!0),r=J(()=>Y("rules"),[]).data?.items.map(({name:o})=>o)??[],s=o=>location.replace(mt("#/firings",{rule:o}));return p(D,{children:[p(le,{title:"\
Firings",children:p("div",{class:"tools",children:[p("select",{"aria-label":"Rule",value:e,onChange:o=>s(o.currentTarget.value),children:[p("option",{value:"",children:"All rules"}),[...new Set([...r,
e])].map(o=>o&&p("option",{children:o},o))]}),p("label",{children:[p("input",{type:"checkbox",checked:t,onChange:()=>i(!t)})," Live"]})]})}),p(ty,{rule:e,isLive:t},e)]})}function ty({rule:n,isLive:e}){
let t={rule:n,order:"newest",limit:50},{loaded:i,pager:r}=It("firings",t,e?be/2:void 0);return p(D,{children:[p(te,{loaded:i,children:({items:s})=>s.length?p(ys,{firings:s}):p(se,{children:["Nothing h\
as fired yet. ",p("a",{href:"#/sparql",children:"Send an update"})," that a rule watches for, and it shows here."]})}),r]})}function rd({rule:n,children:e}){return p(te,{loaded:J(()=>Y("firings",{rule:n,
order:"newest",limit:5}),[n],be),children:({items:i})=>i.length?p(ys,{firings:i}):p(se,{children:e})})}function ys({firings:n}){return p(xe,{rows:n,id:e=>e.id,columns:{Firing:({id:e,data:t})=>p("a",{class:"\
name",href:K`#/firings/${e}`,children:t.rule}),Time:({time:e})=>p(ke,{time:e}),Fields:({data:{fields:e,inserted:t,deleted:i=[]}})=>t&&!Object.keys(e).length?$(t.length+i.length,"changed quad"):p(Ge,{fields:e}),
"#Commit":({data:e})=>e.commit}})}var sd=25;function ld({lastError:n,lastDeliveryError:e}){return n&&e?n.time>e.time?n:e:n??e}var od={"Errors first":n=>ld(n)?1:0,"Most firings":n=>n.firings,"Most instances":n=>n.openInstances,"Inactiv\
e first":n=>n.active?0:1};function ea({rule:n}){return p(Me,{tone:n.active?"good":"plain",children:n.active?"Active":"Inactive"})}function ad(){let n=J(()=>Y("rules"),[],2*be),[e,t]=W(""),[i,r]=W("Err\
ors first"),[s,o]=W(sd),l=od[i]??(()=>0),a=(n.data?.items??[]).filter(({name:c})=>c.toLowerCase().includes(e.trim().toLowerCase())).sort((c,u)=>l(u)-l(c)),h=p("div",{class:"tools",children:[!!n.data?.
items.length&&p(D,{children:[p("input",{type:"search","aria-label":"Find a rule",placeholder:"Find a rule",onInput:c=>t(c.currentTarget.value)}),p("select",{"aria-label":"Order",onChange:c=>r(c.currentTarget.
value),children:Object.keys(od).map(c=>p("option",{children:c}))})]}),p("a",{class:"button primary",href:"#/edit",children:"New rule"})]});return p(ce,{title:"Rules",tools:h,children:p(te,{loaded:n,children:c=>p(
D,{children:[p(ny,{rules:c}),a.length?p(iy,{rules:a.slice(0,s)}):c.items.length?p(se,{children:"No rule has that in its name. Try fewer letters."}):p(se,{children:["There are no rules yet. ",p("a",{href:"\
#/edit",children:"Start from an example"}),", or serve files with ",p("code",{children:"--rules"}),"."]}),a.length>s&&p("p",{class:"tools pager",children:[p("span",{class:"muted",children:[Z(s)," of ",
$(a.length,"rule")]}),p("button",{onClick:()=>o(s+4*sd),children:"Show more"})]})]})})})}function ny({rules:{reloadError:n,warnings:e}}){return p(D,{children:[n&&p(ue,{tone:"bad",children:[p("p",{children:"\
The rule files are wrong, so the rules from before still run. Mend them and save."}),p("pre",{children:n})]}),e.length>0&&p("details",{class:"notice warn",children:[p("summary",{children:$(e.length,"w\
arning")}),e.map(t=>p("p",{children:t}))]})]})}function iy({rules:n}){return p(xe,{rows:n,id:e=>e.name,columns:{Rule:e=>p(Zt,{name:e.name}),Kind:e=>e.kind,State:e=>p(ea,{rule:e}),"#Firings":e=>Z(e.firings),
"#Instances":e=>e.kind==="Complex"&&Z(e.openInstances),"Last error":e=>{let t=ld(e);return t&&p("span",{class:"alarm",children:[p(ke,{time:t.time})," ",p(He,{text:t.error,most:100})]})}}})}var[ta,ry]=[60,4];function hd(){let n=me([]),e=async()=>{let i=await Y("status");return n.current=[...n.current,i].slice(-ta),i},t=(i,r,s)=>p(sy,{title:i,note:s,readings:n.current,total:r});return p(D,
{children:[p(le,{title:"Overview"}),p(te,{loaded:J(e,[],be),children:i=>p(D,{children:[p(ay,{status:i}),p("div",{class:"tiles",children:[t("Writes","commit",`last commit ${Z(i.commit)}`),t("Firings","\
firings",`${Z(i.firings)} since the start`),t("Deliveries","delivered",`${$(i.failed,"attempt")} failed`),p(oy,{status:i}),p(ly,{status:i})]})]})}),p(ad,{})]})}function sy(n){let{title:e,note:t,readings:i,
total:r}=n,s=(u,f)=>u&&f&&u!==f?Math.max(f[r]-u[r],0)*1e3/(Date.parse(f.time)-Date.parse(u.time)):0,o=i.slice(1).map((u,f)=>s(i[f],u)),[l,a]=[Math.max(...o,1),ta-1-o.length],h=o.map((u,f)=>`${a+f},${21-
20*u/l}`),c=s(i.at(-ry)??i[0],i.at(-1));return p("div",{class:"tile",children:[p("h2",{children:e}),p("p",{children:[p("strong",{children:o.length?Z(c):"\u2013"})," a second"]}),p("svg",{viewBox:`0 0 ${ta-
2} 22`,preserveAspectRatio:"none","aria-hidden":"true",children:p("polyline",{points:h.join(" ")})}),p("p",{class:"muted",children:t})]})}function oy({status:n}){return p("div",{class:"tile",children:[
p("h2",{children:"Backlog"}),p("a",{href:"#/deliveries",children:[p("strong",{children:Z(n.pending)})," pending"]}),p("a",{href:"#/deliveries/dead",class:n.dead?"alarm":void 0,children:[p("strong",{children:Z(
n.dead)})," dead"]})]})}function ly({status:{store:n,diskFull:e,limits:t}}){let i=!n.error&&!e;return p("div",{class:"tile",children:[p("h2",{children:"Store"}),p("p",{children:p(Me,{tone:i?"good":"ba\
d",children:i?"Healthy":"Takes no writes"})}),p("p",{children:[n.upstream??"Embedded",", served at ",p("code",{children:["/",Ve().dataset]})]}),p("p",{class:"muted",children:[Z((t["max-memory"]?.used??
0)/1e6)," MB of memory"]})]})}function ay({status:{store:n,diskFull:e,actions:t,limits:i}}){let r=Object.entries(i).filter(([s,{used:o,limit:l}])=>/^max-(?!journal)/.test(s)&&o>=.8*l);return p(D,{children:[
n.error&&p(ue,{tone:"bad",children:[_e(n.error),". Check that the store runs at ",n.upstream,"."]}),e&&p(ue,{tone:"bad",children:"The disk is full. Free some space, and writes go on by themselves."}),
!t&&p(ue,{tone:"warn",children:["Firings are recorded, and no action runs. Start without ",p("code",{children:"--no-actions"})," to send them."]}),r.map(([s,{used:o,limit:l}])=>p(ue,{tone:"warn",children:[
p("code",{children:s})," is at ",Z(o)," of ",Z(l),". Raise that setting, or lower the load."]}))]})}var Od=Object.defineProperty,hy=(n,e,t)=>e in n?Od(n,e,{enumerable:!0,configurable:!0,writable:!0,value:t}):n[e]=t,cy=(n,e)=>{for(var t in e)Od(n,t,{get:e[t],enumerable:!0})},uy=(n,e,t)=>hy(n,typeof e!=
"symbol"?e+"":e,t),ha={};cy(ha,{Graph:()=>Tt,alg:()=>ua});var fy=Object.defineProperty,Rd=(n,e)=>{for(var t in e)fy(n,t,{get:e[t],enumerable:!0})},ca=class{constructor(n){this._isDirected=!0,this._isMultigraph=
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
e,a=!0)):(r=n,s=e,o=i,arguments.length>2&&(l=t,a=!0)),r=""+r,s=""+s,o!==void 0&&(o=""+o);let h=qi(this._isDirected,r,s,o);if(h in this._edgeLabels)return a&&(this._edgeLabels[h]=l),this;if(o!==void 0&&
!this._isMultigraph)throw new Error("Cannot set a named edge when isMultigraph = false");this.setNode(r),this.setNode(s),this._edgeLabels[h]=a?l:this._defaultEdgeLabelFn(r,s,o);let c=dy(this._isDirected,
r,s,o);return r=c.v,s=c.w,Object.freeze(c),this._edgeObjs[h]=c,cd(this._preds[s],r),cd(this._sucs[r],s),this._in[s][h]=c,this._out[r][h]=c,this._edgeCount++,this}edge(n,e,t){let i=arguments.length===1?
na(this._isDirected,n):qi(this._isDirected,n,e,t);return this._edgeLabels[i]}edgeAsObj(n,e,t){let i=arguments.length===1?this.edge(n):this.edge(n,e,t);return typeof i!="object"||i===null?{label:i}:i}hasEdge(n,e,t){
return(arguments.length===1?na(this._isDirected,n):qi(this._isDirected,n,e,t))in this._edgeLabels}removeEdge(n,e,t){let i=arguments.length===1?na(this._isDirected,n):qi(this._isDirected,n,e,t),r=this.
_edgeObjs[i];if(r){let s=r.v,o=r.w;delete this._edgeLabels[i],delete this._edgeObjs[i],ud(this._preds[o],s),ud(this._sucs[s],o),delete this._in[o][i],delete this._out[s][i],this._edgeCount--}return this}inEdges(n,e){
return this.isDirected()?this.filterEdges(this._in[n],n,e):this.nodeEdges(n,e)}outEdges(n,e){return this.isDirected()?this.filterEdges(this._out[n],n,e):this.nodeEdges(n,e)}nodeEdges(n,e){if(n in this.
_nodes)return this.filterEdges(Object.assign(Object.create(null),this._in[n],this._out[n]),n,e)}_removeFromParentsChildList(n){delete this._children[this._parent[n]][n]}filterEdges(n,e,t){if(!n)return;
let i=Object.values(n);return t==null?i:i.filter(r=>r.v===e&&r.w===t||r.v===t&&r.w===e)}};function cd(n,e){n[e]?n[e]++:n[e]=1}function ud(n,e){n[e]!==void 0&&!--n[e]&&delete n[e]}function qi(n,e,t,i){
let r=""+e,s=""+t;if(!n&&r>s){let o=r;r=s,s=o}return r+""+s+""+(i===void 0?"\0":i)}function dy(n,e,t,i){let r=""+e,s=""+t;if(!n&&r>s){let l=r;r=s,s=l}let o={v:r,w:s};return i!=null&&(o.name=i),o}function na(n,e){
return qi(n,e.v,e.w,e.name)}var py={};Rd(py,{read:()=>yy,write:()=>my});function my(n){let e={options:{directed:n.isDirected(),multigraph:n.isMultigraph(),compound:n.isCompound()},nodes:gy(n),edges:vy(
n)},t=n.graph();return t!==void 0&&(e.value=structuredClone(t)),e}function gy(n){return n.nodes().map(e=>{let t=n.node(e),i=n.parent(e),r={v:e};return t!==void 0&&(r.value=t),i!==void 0&&(r.parent=i),
r})}function vy(n){return n.edges().map(e=>{let t=n.edge(e),i={v:e.v,w:e.w};return e.name!==void 0&&(i.name=e.name),t!==void 0&&(i.value=t),i})}function yy(n){let e=new ca(n.options);return n.value!==
void 0&&e.setGraph(n.value),n.nodes.forEach(t=>{e.setNode(t.v,t.value),t.parent!=null&&e.setParent(t.v,t.parent)}),n.edges.forEach(t=>{e.setEdge({v:t.v,w:t.w,name:t.name},t.value)}),e}var ua={};Rd(ua,
{CycleException:()=>bs,bellmanFord:()=>Dd,components:()=>xy,dijkstra:()=>ws,dijkstraAll:()=>Cy,findCycles:()=>Ay,floydWarshall:()=>_y,isAcyclic:()=>Oy,postorder:()=>Ny,preorder:()=>Ly,prim:()=>By,shortestPaths:()=>Iy,
tarjan:()=>Nd,topsort:()=>Bd});var wy=()=>1;function Dd(n,e,t,i){return by(n,String(e),t||wy,i||function(r){var s;return(s=n.outEdges(r))!=null?s:[]})}function by(n,e,t,i){let r=Object.create(null),s,
o=0,l=n.nodes(),a=function(u,f){let d=u.v===f?u.w:u.v,m=r[f],g=r[d];if(!m||!g)return;let v=t(u);m.distance+v<g.distance&&(r[d]={distance:m.distance+v,predecessor:f},s=!0)},h=function(){l.forEach(function(u){
i(u).forEach(function(f){a(f,u)})})};l.forEach(function(u){let f=u===e?0:Number.POSITIVE_INFINITY;r[u]={distance:f,predecessor:""}});let c=l.length;for(let u=1;u<c&&(s=!1,o++,h(),!!s);u++);if(o===c-1&&
(s=!1,h(),s))throw new Error("The graph contains a negative weight cycle");return r}function xy(n){let e=new Set,t=[],i;function r(s){var o,l;e.has(s)||(e.add(s),i.push(s),(o=n.successors(s))==null||o.
forEach(r),(l=n.predecessors(s))==null||l.forEach(r))}return n.nodes().forEach(function(s){i=[],r(s),i.length&&t.push(i)}),t}var Pd=class{constructor(){this._arr=[],this._keyIndices=new Map}size(){return this.
_arr.length}keys(){return this._arr.map(n=>n.key)}has(n){return this._keyIndices.has(String(n))}priority(n){let e=this._keyIndices.get(String(n));if(e!==void 0)return this._arr[e].priority}min(){if(this.
size()===0)throw new Error("Queue underflow");return this._arr[0].key}add(n,e){let t=this._keyIndices,i=String(n);if(!t.has(i)){let r=this._arr,s=r.length;return t.set(i,s),r.push({key:i,priority:e}),
this._decrease(s),!0}return!1}removeMin(){if(this.size()===0)throw new Error("Queue underflow");this._swap(0,this._arr.length-1);let n=this._arr.pop();return this._keyIndices.delete(n.key),this._heapify(
0),n.key}decrease(n,e){let t=this._keyIndices.get(String(n));if(t===void 0)throw new Error(`Key not found: ${n}`);let i=this._arr[t].priority;if(e>i)throw new Error(`New priority is greater than curre\
nt priority. Key: ${n} Old: ${i} New: ${e}`);this._arr[t].priority=e,this._decrease(t)}_heapify(n){let e=this._arr,t=2*n,i=t+1,r=n;t<e.length&&(r=e[t].priority<e[r].priority?t:r,i<e.length&&(r=e[i].priority<
e[r].priority?i:r),r!==n&&(this._swap(n,r),this._heapify(r)))}_decrease(n){let e=this._arr,t=e[n].priority,i;for(;n!==0&&(i=n>>1,!(e[i].priority<t));)this._swap(n,i),n=i}_swap(n,e){let t=this._arr,i=this.
_keyIndices,r=t[n],s=t[e];t[n]=s,t[e]=r,i.set(s.key,n),i.set(r.key,e)}},ky=()=>1;function ws(n,e,t,i){let r=function(s){var o;return(o=n.outEdges(s))!=null?o:[]};return Sy(n,String(e),t||ky,i||r)}function Sy(n,e,t,i){
let r=Object.create(null),s=new Pd,o,l,a=function(h){let c=h.v!==o?h.v:h.w,u=r[c];if(!u)return;let f=t(h),d=l.distance+f;if(f<0)throw new Error("dijkstra does not allow negative edge weights. Bad edge\
: "+h+" Weight: "+f);d<u.distance&&(u.distance=d,u.predecessor=o,s.decrease(c,d))};for(n.nodes().forEach(function(h){let c=h===e?0:Number.POSITIVE_INFINITY;r[h]={distance:c,predecessor:""},s.add(h,c)});s.
size()>0;){o=s.removeMin();let h=r[o];if(!h||h.distance===Number.POSITIVE_INFINITY)break;l=h,i(o).forEach(a)}return r}function Cy(n,e,t){return n.nodes().reduce(function(i,r){return i[r]=ws(n,r,e,t),i},
Object.create(null))}function Nd(n){return Ld(n,(e,t)=>{var i;(i=n.successors(t))==null||i.forEach(r=>e(r))})}function Ey(n){return Ld(n,(e,t,i)=>{var r;(r=n.nodeEdges(t))==null||r.forEach(s=>{s!==i&&
e(s.v===t?s.w:s.v,s)})})}function Ld(n,e){let t=0,i=[],r=new Map,s=[];function o(l,a){let h={onStack:!0,lowlink:t,index:t++};if(r.set(l,h),i.push(l),e((c,u)=>{if(r.has(c)){let f=r.get(c);f!=null&&f.onStack&&
(h.lowlink=Math.min(h.lowlink,f.index))}else{o(c,u);let f=r.get(c);f&&(h.lowlink=Math.min(h.lowlink,f.lowlink))}},l,a),h.lowlink===h.index){let c=[],u;do{u=i.pop();let f=r.get(u);f&&(f.onStack=!1),c.push(
u)}while(l!==u);s.push(c)}}return n.nodes().forEach(function(l){r.has(l)||o(l)}),s}function Ay(n){let e;return n.isDirected()?e=Nd(n):e=Ey(n),e.filter(function(t){var i;let r=t[0];return r?t.length>1||
t.length===1&&((i=n.outEdges(r,r))!=null?i:[]).length>0:!1})}var Ty=()=>1;function _y(n,e,t){return My(n,e||Ty,t||function(i){var r;return(r=n.outEdges(i))!=null?r:[]})}function My(n,e,t){let i=Object.
create(null),r=n.nodes();return r.forEach(function(s){let o=Object.create(null);i[s]=o,o[s]={distance:0,predecessor:""},r.forEach(function(l){s!==l&&(o[l]={distance:Number.POSITIVE_INFINITY,predecessor:""})}),
t(s).forEach(function(l){let a=l.v===s?l.w:l.v,h=e(l),c=o[a];(!c||h<c.distance)&&(o[a]={distance:h,predecessor:s})})}),r.forEach(function(s){let o=i[s];o&&r.forEach(function(l){let a=i[l];a&&r.forEach(
function(h){let c=a[s],u=o[h],f=a[h];if(c&&u&&f){let d=c.distance+u.distance;d<f.distance&&(f.distance=d,f.predecessor=u.predecessor)}})})}),i}var bs=class extends Error{constructor(n){super(n),this.name=
"CycleException"}};function Bd(n){let e=new Set,t=new Set,i=[];function r(s){var o;if(t.has(s))throw new bs;e.has(s)||(t.add(s),e.add(s),(o=n.predecessors(s))==null||o.forEach(r),t.delete(s),i.push(s))}
if(n.sinks().forEach(r),e.size!==n.nodeCount())throw new bs;return i}function Oy(n){if(n.isDirected()){try{Bd(n)}catch(e){if(e instanceof bs)return!1;throw e}return!0}return Ry(n)}function Ry(n){let e=new Set;
function t(i,r){var s;e.add(i);for(let o of(s=n.nodeEdges(i))!=null?s:[]){if(o===r)continue;let l=o.v===i?o.w:o.v;if(e.has(l)||t(l,o))return!0}return!1}for(let i of n.nodes())if(!e.has(i)&&t(i))return!1;
return!0}function Dy(n,e,t,i,r){Array.isArray(e)||(e=[e]);let s=(l=>{var a;return(a=n.isDirected()?n.successors(l):n.neighbors(l))!=null?a:[]}),o=new Set;return e.forEach(function(l){if(!n.hasNode(l))
throw new Error("Graph does not have node: "+l);r=Py(l,t==="post",o,s,i,r)}),r}function Py(n,e,t,i,r,s){if(t.has(n))return s;let o=[],l=a=>{t.add(a),e||(s=r(s,a)),o.push({node:a,neighbors:i(a),next:0})};
for(l(n);o.length>0;){let a=o[o.length-1];if(a.next<a.neighbors.length){let h=a.neighbors[a.next++];t.has(h)||l(h)}else o.pop(),e&&(s=r(s,a.node))}return s}function Id(n,e,t){return Dy(n,e,t,function(i,r){
return i.push(r),i},[])}function Ny(n,e){return Id(n,e,"post")}function Ly(n,e){return Id(n,e,"pre")}function By(n,e){var t;let i=new ca({directed:!1}),r=new Map,s=new Pd,o;function l(c){let u=c.v===o?
c.w:c.v,f=s.priority(u);if(f!==void 0){let d=e(c);d<f&&(r.set(u,o),s.decrease(u,d))}}if(n.nodeCount()===0)return i;n.nodes().forEach(function(c){s.add(c,Number.POSITIVE_INFINITY),i.setNode(c)});let a=n.
nodes()[0];a!==void 0&&s.decrease(a,0);let h=!1;for(;s.size()>0;){if(o=s.removeMin(),r.has(o))i.setEdge(o,r.get(o));else{if(h)throw new Error("Input graph is not connected: "+n);h=!0}(t=n.nodeEdges(o))==
null||t.forEach(l)}return i}function Iy(n,e,t,i){return Fy(n,e,t,i??(r=>{var s;return(s=n.outEdges(r))!=null?s:[]}))}function Fy(n,e,t,i){if(t===void 0)return ws(n,e,t,i);let r=!1,s=n.nodes();for(let o=0;o<
s.length;o++){let l=s[o];if(l===void 0)continue;let a=i(l);for(let h=0;h<a.length;h++){let c=a[h];c&&t(c)<0&&(r=!0)}if(r)return Dd(n,e,t,i)}return ws(n,e,t,i)}var Tt=ca;function ei(n,e,t,i){let r=i;for(;n.
hasNode(r);)r=fa(i);return t.dummy=e,n.setNode(r,t),r}function Vy(n){let e=new Tt().setGraph(n.graph());return n.nodes().forEach(t=>e.setNode(t,n.node(t))),n.edges().forEach(t=>{let i=e.edge(t.v,t.w)||
{weight:0,minlen:1},r=n.edge(t);e.setEdge(t.v,t.w,{weight:i.weight+r.weight,minlen:Math.max(i.minlen,r.minlen)})}),e}function Fd(n){let e=new Tt({multigraph:n.isMultigraph()}).setGraph(n.graph());return n.
nodes().forEach(t=>{n.children(t).length||e.setNode(t,n.node(t))}),n.edges().forEach(t=>{e.setEdge(t,n.edge(t))}),e}function fd(n,e){let t=n.x,i=n.y,r=e.x-t,s=e.y-i,o=n.width/2,l=n.height/2;if(!r&&!s)
throw new Error("Not possible to find intersection inside of the rectangle");let a,h;return r===0||Math.abs(s)*o>Math.abs(r)*l?(s<0&&(l=-l),a=l*r/s,h=l):(r<0&&(o=-o),a=o,h=o*s/r),{x:t+a,y:i+h}}function ks(n){
let e=Ui(Hd(n)+1).map(()=>[]);return n.nodes().forEach(t=>{let i=n.node(t),r=i.rank;r!==void 0&&(e[r]||(e[r]=[]),e[r][i.order]=t)}),e}function Hy(n){let e=n.nodes().map(i=>{let r=n.node(i).rank;return r===
void 0?Number.MAX_VALUE:r}),t=At(Math.min,e);n.nodes().forEach(i=>{let r=n.node(i);Object.hasOwn(r,"rank")&&(r.rank-=t)})}function Wy(n){let e=n.nodes().map(o=>n.node(o).rank).filter(o=>o!==void 0),t=At(
Math.min,e),i=[];n.nodes().forEach(o=>{let l=n.node(o).rank-t;i[l]||(i[l]=[]),i[l].push(o)});let r=0,s=n.graph().nodeRankFactor;Array.from(i).forEach((o,l)=>{o===void 0&&l%s!==0?--r:o!==void 0&&r&&o.forEach(
a=>n.node(a).rank+=r)})}function dd(n,e,t,i){let r={width:0,height:0};return arguments.length>=4&&(r.rank=t,r.order=i),ei(n,"border",r,e)}function jy(n,e=Vd){let t=[];for(let i=0;i<n.length;i+=e){let r=n.
slice(i,i+e);t.push(r)}return t}var Vd=65535;function At(n,e){if(e.length>Vd){let t=jy(e);return n(...t.map(i=>n(...i)))}else return n(...e)}function Hd(n){let e=n.nodes().map(t=>{let i=n.node(t).rank;
return i===void 0?Number.MIN_VALUE:i});return At(Math.max,e)}function $y(n,e){let t={lhs:[],rhs:[]};return n.forEach(i=>{e(i)?t.lhs.push(i):t.rhs.push(i)}),t}function zy(n,e){return e()}var qy=0;function fa(n){let e=++qy;return n+(""+e)}function Ui(n,e,t=1){e==null&&(e=n,n=0);let i=s=>s<e;t<0&&(i=s=>e<s);let r=[];for(let s=n;i(s);s+=t)r.push(s);return r}function xs(n,e){
let t={};for(let i of e)n[i]!==void 0&&(t[i]=n[i]);return t}function Ss(n,e){let t;return typeof e=="string"?t=i=>i[e]:t=e,Object.entries(n).reduce((i,[r,s])=>(i[r]=t(s,r),i),Object.create(null))}var Cs="\
\0";function Wd(n,e,t){var i,r,s,o,l,a;if(!(n&&e&&t&&e.dummy==="edge"&&t.dummy==="edge"&&e.edgeObj&&t.edgeObj&&Object.hasOwn(n,e.edgeObj.v)&&n[e.edgeObj.v]&&Object.hasOwn(n,t.edgeObj.v)&&n[t.edgeObj.v]&&
Object.hasOwn(n,e.edgeObj.w)&&n[e.edgeObj.w]&&Object.hasOwn(n,t.edgeObj.w)&&n[t.edgeObj.w]))return 0;let h=!0;e.edgeObj.w===t.edgeObj.w&&(h=!1);let c=h?((r=(i=n[e.edgeObj.v])==null?void 0:i.rank)!=null?
r:NaN)+1:((o=(s=n[e.edgeObj.w])==null?void 0:s.rank)!=null?o:NaN)-1,u=Object.entries(n).find(g=>{var v,y;return((v=g[1].edgeObj)==null?void 0:v.v)===e.edgeObj.v&&((y=g[1].edgeObj)==null?void 0:y.w)===
e.edgeObj.w&&g[1].rank===c}),f=Object.entries(n).find(g=>{var v,y;return((v=g[1].edgeObj)==null?void 0:v.v)===t.edgeObj.v&&((y=g[1].edgeObj)==null?void 0:y.w)===t.edgeObj.w&&g[1].rank===c});if(!u||!f)
return 0;let d=(l=u[1].order)!=null?l:NaN,m=(a=f[1].order)!=null?a:NaN;return isNaN(d-m)?0:d-m}var Uy=class{constructor(){uy(this,"_sentinel");let n={};n._next=n._prev=n,this._sentinel=n}dequeue(){let n=this._sentinel,e=n._prev;if(e!==n)return pd(e),e}enqueue(n){let e=this._sentinel;n._prev&&n.
_next&&pd(n),n._next=e._next,e._next._prev=n,e._next=n,n._prev=e}toString(){let n=[],e=this._sentinel,t=e._prev;for(;t!==e;)n.push(JSON.stringify(t,Gy)),t=t._prev;return"["+n.join(", ")+"]"}};function pd(n){
n._prev._next=n._next,n._next._prev=n._prev,delete n._next,delete n._prev}function Gy(n,e){if(n!=="_next"&&n!=="_prev")return e}var Ky=Uy,Yy=()=>1;function Xy(n,e){if(n.nodeCount()<=1)return[];let t=Qy(
n,e||Yy);return Jy(t.graph,t.buckets,t.zeroIdx).flatMap(i=>n.outEdges(i.v,i.w)||[])}function Jy(n,e,t){var i;let r=[],s=e[e.length-1],o=e[0],l;for(;n.nodeCount();){for(;l=o.dequeue();)ia(n,e,t,l);for(;l=
s.dequeue();)ia(n,e,t,l);if(n.nodeCount()){for(let a=e.length-2;a>0;--a)if(l=(i=e[a])==null?void 0:i.dequeue(),l){r=r.concat(ia(n,e,t,l,!0)||[]);break}}}return r}function ia(n,e,t,i,r){let s=[],o=r?s:
void 0;return(n.inEdges(i.v)||[]).forEach(l=>{let a=n.edge(l),h=n.node(l.v);r&&s.push({v:l.v,w:l.w}),h.out-=a,aa(e,t,h)}),(n.outEdges(i.v)||[]).forEach(l=>{let a=n.edge(l),h=l.w,c=n.node(h);c.in-=a,aa(
e,t,c)}),n.removeNode(i.v),o}function Qy(n,e){let t=new Tt,i=0,r=0;n.nodes().forEach(l=>{t.setNode(l,{v:l,in:0,out:0})}),n.edges().forEach(l=>{let a=t.edge(l.v,l.w)||0,h=e(l),c=a+h;t.setEdge(l.v,l.w,c);
let u=t.node(l.v),f=t.node(l.w);r=Math.max(r,u.out+=h),i=Math.max(i,f.in+=h)});let s=Zy(r+i+3).map(()=>new Ky),o=i+1;return t.nodes().forEach(l=>{aa(s,o,t.node(l))}),{graph:t,buckets:s,zeroIdx:o}}function aa(n,e,t){
var i,r,s;t.out?t.in?(s=n[t.out-t.in+e])==null||s.enqueue(t):(r=n[n.length-1])==null||r.enqueue(t):(i=n[0])==null||i.enqueue(t)}function Zy(n){let e=[];for(let t=0;t<n;t++)e.push(t);return e}function ew(n,e){
(n.graph().acyclicer==="greedy"?Xy(n,t(n)):tw(n,e??null)).forEach(i=>{let r=n.edge(i);n.removeEdge(i),r.forwardName=i.name,r.reversed=!0,n.setEdge(i.w,i.v,r,fa("rev"))});function t(i){return r=>i.edge(
r).weight}}function tw(n,e){let t=[],i=new Set,r=new Set;function s(a){r.has(a)||(r.add(a),i.add(a),n.outEdges(a).forEach(h=>{i.has(h.w)?t.push(h):s(h.w)}),i.delete(a))}function o(a){var h;r.has(a)||(r.
add(a),i.add(a),(h=n.outEdges(a))==null||h.forEach(c=>{var u,f;i.has(c.w)||((u=e.node(a))==null?void 0:u.rank)>((f=e.node(c.w))==null?void 0:f.rank)&&iw(n,c.w,c)?t.push(c):o(c.w)}),i.delete(a))}let l=s;
return e&&typeof e.node=="function"&&(l=o),n.sources().forEach(l),n.nodes().forEach(l),t}function nw(n){n.edges().forEach(e=>{let t=n.edge(e);if(t.reversed){n.removeEdge(e);let i=t.forwardName;delete t.
reversed,delete t.forwardName,n.setEdge(e.w,e.v,t,i)}})}function iw(n,e,t){let i=new Set;function r(s){var o;if(n.sources().includes(s))return!0;i.add(s);for(let l of(o=n.inEdges(s))!=null?o:[])if(!(l.
v===t.v&&l.w===t.w)&&!i.has(l.v)&&r(l.v))return!0;return!1}return r(e)}function rw(n){n.graph().dummyChains=[],n.edges().forEach(e=>sw(n,e))}function sw(n,e){let t=e.v,i=n.node(t).rank,r=e.w,s=n.node(
r).rank,o=e.name,l=n.edge(e),a=l.labelRank;if(s===i+1)return;n.removeEdge(e);let h,c,u;for(u=0,++i;i<s;++u,++i)l.points=[],c={width:0,height:0,edgeLabel:l,edgeObj:e,rank:i},h=ei(n,"edge",c,"_d"),i===a&&
(c.width=l.width,c.height=l.height,c.dummy="edge-label",c.labelpos=l.labelpos),n.setEdge(t,h,{weight:l.weight},o),u===0&&n.graph().dummyChains.push(h),t=h;n.setEdge(t,r,{weight:l.weight},o)}function ow(n){
n.graph().dummyChains.forEach(e=>{let t=n.node(e),i=t.edgeLabel,r;for(n.setEdge(t.edgeObj,i);t.dummy;)r=n.successors(e)[0],n.removeNode(e),i.points.push({x:t.x,y:t.y}),t.dummy==="edge-label"&&(i.x=t.x,
i.y=t.y,i.width=t.width,i.height=t.height),e=r,t=n.node(e)})}function da(n){let e=new Set;function t(i){let r=n.node(i);if(e.has(i))return r.rank;e.add(i);let s=n.outEdges(i),o=s?s.map(a=>a==null?Number.
POSITIVE_INFINITY:t(a.w)-n.edge(a).minlen):[],l=At(Math.min,o);return l===Number.POSITIVE_INFINITY&&(l=0),r.rank=l}n.sources().forEach(t)}function Zn(n,e){return n.node(e.w).rank-n.node(e.v).rank-n.edge(
e).minlen}var jd=lw;function lw(n){let e=new Tt({directed:!1}),t=n.nodes();if(t.length===0)throw new Error("Graph must have at least one node");let i=t[0],r=n.nodeCount();e.setNode(i,{});let s,o;for(;aw(
e,n)<r&&(s=hw(e,n),!!s);)o=e.hasNode(s.v)?Zn(n,s):-Zn(n,s),cw(e,n,o);return e}function aw(n,e){function t(i){let r=e.nodeEdges(i);r&&r.forEach(s=>{let o=s.v,l=i===o?s.w:o;!n.hasNode(l)&&!Zn(e,s)&&(n.setNode(
l,{}),n.setEdge(i,l,{}),t(l))})}return n.nodes().forEach(t),n.nodeCount()}function hw(n,e){return e.edges().reduce((t,i)=>{let r=Number.POSITIVE_INFINITY;return n.hasNode(i.v)!==n.hasNode(i.w)&&(r=Zn(
e,i)),r<t[0]?[r,i]:t},[Number.POSITIVE_INFINITY,null])[1]}function cw(n,e,t){n.nodes().forEach(i=>e.node(i).rank+=t)}var{preorder:uw,postorder:fw}=ua,dw=yn;yn.initLowLimValues=ma;yn.initCutValues=pa;yn.
calcCutValue=$d;yn.leaveEdge=qd;yn.enterEdge=Ud;yn.exchangeEdges=Gd;function yn(n){n=Vy(n),da(n);let e=jd(n);ma(e),pa(e,n);let t,i;for(;t=qd(e);)i=Ud(e,n,t),Gd(e,n,t,i)}function pa(n,e){let t=fw(n,n.nodes());
t=t.slice(0,t.length-1),t.forEach(i=>pw(n,e,i))}function pw(n,e,t){let i=n.node(t).parent,r=n.edge(t,i);r.cutvalue=$d(n,e,t)}function $d(n,e,t){let i=n.node(t).parent,r=!0,s=e.edge(t,i),o;s||(r=!1,s=e.
edge(i,t)),o=s.weight;let l=e.inEdges(t)||[],a=e.outEdges(t)||[],h=l.length,c=h+a.length;for(let u=0;u<c;u++){let f=u<h?l[u]:a[u-h],d=f.v===t;if(u>=h&&f.w===t)continue;let m=d?f.w:f.v;if(m!==i){let g=d===
r,v=e.edge(f).weight;o+=g?v:-v;let y=n.edge(t,m);if(y){let b=y.cutvalue;o+=g?-b:b}}}return o}function ma(n,e){arguments.length<2&&(e=n.nodes()[0]),zd(n,new Set,1,e)}function zd(n,e,t,i,r){let s=t,o=n.
node(i);e.add(i);let l=n.neighbors(i);return l&&l.forEach(a=>{e.has(a)||(t=zd(n,e,t,a,i))}),o.low=s,o.lim=t++,r?o.parent=r:delete o.parent,t}function qd(n){return n.edges().find(e=>n.edge(e).cutvalue<
0)}function Ud(n,e,t){let i=t.v,r=t.w;e.hasEdge(i,r)||(i=t.w,r=t.v);let s=n.node(i),o=n.node(r),l=s,a=!1;return s.lim>o.lim&&(l=o,a=!0),e.edges().filter(h=>a===md(n,n.node(h.v),l)&&a!==md(n,n.node(h.w),
l)).reduce((h,c)=>Zn(e,c)<Zn(e,h)?c:h)}function Gd(n,e,t,i){let r=t.v,s=t.w;n.removeEdge(r,s),n.setEdge(i.v,i.w,{}),ma(n),pa(n,e),mw(n,e)}function mw(n,e){let t=n.nodes().find(r=>!n.node(r).parent);if(!t)
return;let i=uw(n,[t]);i=i.slice(1),i.forEach(r=>{let s=n.node(r).parent,o=e.edge(r,s),l=!1;o||(o=e.edge(s,r),l=!0),e.node(r).rank=e.node(s).rank+(l?o.minlen:-o.minlen)})}function md(n,e,t){return t.low<=
e.lim&&e.lim<=t.lim}var gw=vw;function vw(n){let e=n.graph().ranker;if(typeof e=="function")return e(n);switch(e){case"network-simplex":gd(n);break;case"tight-tree":ww(n);break;case"longest-path":yw(n);
break;case"none":break;default:gd(n)}}var yw=da;function ww(n){da(n),jd(n)}function gd(n){dw(n)}var bw=xw;function xw(n){let e=Sw(n),t=n.graph();Array.isArray(t.dummyChains)&&t.dummyChains.forEach(i=>{
let r=n.node(i),s=r.edgeObj,o=kw(n,e,s.v,s.w),l=o.path,a=o.lca,h=0,c=l[h],u=!0;for(;i!==s.w;){if(r=n.node(i),u){for(;(c=l[h])!==a&&n.node(c).maxRank<r.rank;)h++;c===a&&(u=!1)}if(!u){for(;h<l.length-1&&
n.node(l[h+1]).minRank<=r.rank;)h++;c=l[h]}c!==void 0&&n.setParent(i,c),i=n.successors(i)[0]}})}function kw(n,e,t,i){let r=[],s=[],o=Math.min(e.get(t).low,e.get(i).low),l=Math.max(e.get(t).lim,e.get(i).
lim),a;a=t;do a=n.parent(a),r.push(a);while(a&&(e.get(a).low>o||l>e.get(a).lim));let h=a,c=i;for(;(c=n.parent(c))!==h;)s.push(c);return{path:r.concat(s.reverse()),lca:h}}function Sw(n){let e=new Map,t=0;
function i(r){let s=t;n.children(r).forEach(i),e.set(r,{low:s,lim:t++})}return n.children(Cs).forEach(i),e}function Cw(n){let e=ei(n,"root",{},"_root"),t=Ew(n),i=Array.from(t.values()),r=At(Math.max,i)-
1,s=2*r+1;n.graph().nestingRoot=e,n.edges().forEach(l=>n.edge(l).minlen*=s);let o=Aw(n)+1;n.children(Cs).forEach(l=>{Kd(n,e,s,o,r,t,l)}),n.graph().nodeRankFactor=s}function Kd(n,e,t,i,r,s,o){var l;let a=n.
children(o);if(!a.length){o!==e&&n.setEdge(e,o,{weight:0,minlen:t});return}let h=dd(n,"_bt"),c=dd(n,"_bb"),u=n.node(o);n.setParent(h,o),u.borderTop=h,n.setParent(c,o),u.borderBottom=c,a.forEach(f=>{var d;
Kd(n,e,t,i,r,s,f);let m=n.node(f),g=m.borderTop?m.borderTop:f,v=m.borderBottom?m.borderBottom:f,y=m.borderTop?i:2*i,b=g!==v?1:r-((d=s.get(o))!=null?d:0)+1;n.setEdge(h,g,{weight:y,minlen:b,nestingEdge:!0}),
n.setEdge(v,c,{weight:y,minlen:b,nestingEdge:!0})}),n.parent(o)||n.setEdge(e,h,{weight:0,minlen:r+((l=s.get(o))!=null?l:0)})}function Ew(n){let e=new Map;function t(i,r){let s=n.children(i);s&&s.length&&
s.forEach(o=>t(o,r+1)),e.set(i,r)}return n.children(Cs).forEach(i=>t(i,1)),e}function Aw(n){return n.edges().reduce((e,t)=>e+n.edge(t).weight,0)}function Tw(n){let e=n.graph();n.removeNode(e.nestingRoot),
delete e.nestingRoot,n.edges().forEach(t=>{n.edge(t).nestingEdge&&n.removeEdge(t)})}var _w=Mw;function Mw(n){function e(t){let i=n.children(t),r=n.node(t);if(i.length&&i.forEach(e),r&&Object.hasOwn(r,
"minRank")){r.borderLeft=[],r.borderRight=[];for(let s=r.minRank,o=r.maxRank+1;s<o;++s)vd(n,"borderLeft","_bl",t,r,s),vd(n,"borderRight","_br",t,r,s)}}n.children(Cs).forEach(e)}function vd(n,e,t,i,r,s){
let o={width:0,height:0,rank:s,borderType:e},l=r[e][s-1],a=ei(n,"border",o,t);r[e][s]=a,n.setParent(a,i),l&&n.setEdge(l,a,{weight:1})}function Ow(n){var e;let t=(e=n.graph().rankdir)==null?void 0:e.toLowerCase();
(t==="lr"||t==="rl")&&Yd(n)}function Rw(n){var e;let t=(e=n.graph().rankdir)==null?void 0:e.toLowerCase();(t==="bt"||t==="rl")&&Dw(n),(t==="lr"||t==="rl")&&(Pw(n),Yd(n))}function Yd(n){n.nodes().forEach(
e=>yd(n.node(e))),n.edges().forEach(e=>yd(n.edge(e)))}function yd(n){let e=n.width;n.width=n.height,n.height=e}function Dw(n){n.nodes().forEach(e=>ra(n.node(e))),n.edges().forEach(e=>{var t;let i=n.edge(
e);(t=i.points)==null||t.forEach(ra),Object.hasOwn(i,"y")&&ra(i)})}function ra(n){n.y=-n.y}function Pw(n){n.nodes().forEach(e=>sa(n.node(e))),n.edges().forEach(e=>{var t;let i=n.edge(e);(t=i.points)==
null||t.forEach(sa),Object.hasOwn(i,"x")&&sa(i)})}function sa(n){let e=n.x;n.x=n.y,n.y=e}function Nw(n,e=null){let t=new Set,i=n.nodes().filter(h=>!n.children(h).length),r=i.map(h=>n.node(h).rank),s=At(
Math.max,r),o=Ui(s+1).map(()=>[]);function l(h){if(t.has(h))return;t.add(h);let c=n.node(h);o[c.rank].push(h);let u=n.successors(h);u&&[...u].sort((f,d)=>a(f,d)).forEach(l)}i.sort((h,c)=>n.node(h).rank-
n.node(c).rank).forEach(l);function a(h,c){let u=n.node(h),f=n.node(c);return Wd(e,u,f)}return o}function Lw(n,e){let t=0;for(let i=1;i<e.length;++i)t+=Bw(n,e[i-1],e[i]);return t}function Bw(n,e,t){let i=new Map;
t.forEach((h,c)=>i.set(h,c));let r=e.flatMap(h=>{let c=n.outEdges(h);return c?c.map(u=>({pos:i.get(u.w),weight:n.edge(u).weight})).sort((u,f)=>u.pos-f.pos):[]}),s=1;for(;s<t.length;)s<<=1;let o=2*s-1;
s-=1;let l=new Array(o).fill(0),a=0;return r.forEach(h=>{let c=h.pos+s;l[c]+=h.weight;let u=0;for(;c>0;)c%2&&(u+=l[c+1]),c=c-1>>1,l[c]+=h.weight;a+=h.weight*u}),a}function Iw(n,e=[]){return e.map(t=>{
let i=n.inEdges(t);if(!i||!i.length)return{v:t};{let r=i.reduce((s,o)=>{let l=n.edge(o),a=n.node(o.v);return{sum:s.sum+l.weight*a.order,weight:s.weight+l.weight}},{sum:0,weight:0});return{v:t,barycenter:r.
sum/r.weight,weight:r.weight}}})}function Fw(n,e){let t=new Map;n.forEach((r,s)=>{let o={indegree:0,in:[],out:[],vs:[r.v],i:s};r.barycenter!==void 0&&(o.barycenter=r.barycenter,o.weight=r.weight),t.set(
r.v,o)}),e.edges().forEach(r=>{let s=t.get(r.v),o=t.get(r.w);s!==void 0&&o!==void 0&&(o.indegree++,s.out.push(o))});let i=Array.from(t.values()).filter(r=>!r.indegree);return Vw(i)}function Vw(n){let e=[];
function t(r){return s=>{s.merged||(s.barycenter===void 0||r.barycenter===void 0||s.barycenter>=r.barycenter)&&Hw(r,s)}}function i(r){return s=>{s.in.push(r),--s.indegree===0&&n.push(s)}}for(;n.length;){
let r=n.pop();e.push(r),r.in.reverse().forEach(t(r)),r.out.forEach(i(r))}return e.filter(r=>!r.merged).map(r=>xs(r,["vs","i","barycenter","weight"]))}function Hw(n,e){let t=0,i=0;n.weight&&(t+=n.barycenter*
n.weight,i+=n.weight),e.weight&&(t+=e.barycenter*e.weight,i+=e.weight),n.vs=e.vs.concat(n.vs),n.barycenter=t/i,n.weight=i,n.i=Math.min(e.i,n.i),e.merged=!0}function Ww(n,e,t,i,r){let s=Object.create(null),
o=null,l=null,a=r;typeof e=="boolean"?(a=e,s=Object.create(null)):e&&(s=e,o=t??null,l=i??null);let h=$y(n,y=>Object.hasOwn(y,"barycenter")),c=h.lhs,u=h.rhs.sort((y,b)=>b.i-y.i),f=[],d=0,m=0,g=0;c.sort(
jw(l,o,!!a));for(let[y,b]of Object.entries(s)){let w=c.findIndex(x=>x.vs[0]===y);c.splice(w+1,0,b)}g=wd(f,u,g),c.forEach(y=>{g+=y.vs.length,f.push(y.vs),d+=y.barycenter*y.weight,m+=y.weight,g=wd(f,u,g)});
let v={vs:f.flat(1)};return m&&(v.barycenter=d/m,v.weight=m),v}function wd(n,e,t){let i;for(;e.length&&(i=e[e.length-1]).i<=t;)e.pop(),n.push(i.vs),t++;return t}function jw(n,e,t){return(i,r)=>{if(i.barycenter<
r.barycenter)return-1;if(i.barycenter>r.barycenter)return 1;if(n&&(typeof i.vs[0]=="string"||typeof r.vs[0]=="string")){let s=n.node(i.vs[0]),o=n.node(r.vs[0]),l=Wd(e,s,o);if(l!==0)return l}return t?r.
i-i.i:i.i-r.i}}function Xd(n,e,t,i,r){var s,o,l,a,h,c,u,f,d,m,g;let v=null,y=r;typeof i=="boolean"?(y=i,v=null):i!==void 0&&(v=i);let b=n.children(e),w=n.node(e),x=w?w.borderLeft:void 0,S=w?w.borderRight:
void 0,k=new Map;x&&(b=b.filter(_=>_!==x&&_!==S));let C=Iw(n,b);C.forEach(_=>{if(n.children(_.v).length){let T=Xd(n,_.v,t,v,y);k.set(_.v,T),Object.hasOwn(T,"barycenter")&&zw(_,T)}});let E=Fw(C,t);$w(E,
k);let L=Object.create(null);for(let _=0;_<E.length;_++)for(let T=_+1;T<E.length;T++)if(!(!E[_]||!E[T]||!((s=E[_])!=null&&s.barycenter)||!((o=E[T])!=null&&o.barycenter))&&((l=E[_])==null?void 0:l.barycenter)===
E[T].barycenter){let V=(h=(a=E[_])==null?void 0:a.vs[0])!=null?h:"",N=(u=(c=E[T])==null?void 0:c.vs[0])!=null?u:"",B=n.node(V),U=n.node(N);if(B.dummy==="edge"&&U.dummy==="edge"&&((f=B.edgeObj)==null?void 0:
f.v)===((d=U.edgeObj)==null?void 0:d.v)&&((m=B.edgeObj)==null?void 0:m.w)===((g=U.edgeObj)==null?void 0:g.w))if(B.edgeLabel.reversed){L[N]=E[_],E.splice(_,1),_--;break}else L[V]||(L[V]=E[T],E.splice(T,
1),T--)}let F=Ww(E,L,v,n,y);if(x&&S){F.vs=[x,F.vs,S].flat(1);let _=n.predecessors(x);if(_&&_.length){let T=n.node(_[0]),V=n.predecessors(S),N=n.node(V[0]);Object.hasOwn(F,"barycenter")||(F.barycenter=
0,F.weight=0),F.barycenter=(F.barycenter*F.weight+T.order+N.order)/(F.weight+2),F.weight+=2}}return F}function $w(n,e){n.forEach(t=>{t.vs=t.vs.flatMap(i=>{let r=e.get(i);return r?r.vs:i})})}function zw(n,e){
n.barycenter!==void 0?(n.barycenter=(n.barycenter*n.weight+e.barycenter*e.weight)/(n.weight+e.weight),n.weight+=e.weight):(n.barycenter=e.barycenter,n.weight=e.weight)}function qw(n,e,t,i){i||(i=n.nodes());
let r=Uw(n),s=new Tt({compound:!0}).setGraph({root:r}).setDefaultNodeLabel(o=>n.node(o));return i.forEach(o=>{let l=n.node(o),a=n.parent(o);if(l.rank===e||l.minRank<=e&&e<=l.maxRank){s.setNode(o),s.setParent(
o,a||r);let h=n[t](o);h&&h.forEach(c=>{let u=c.v===o?c.w:c.v,f=s.edge(u,o),d=f!==void 0?f.weight:0;s.setEdge(u,o,{weight:n.edge(c).weight+d})}),Object.hasOwn(l,"minRank")&&s.setNode(o,{borderLeft:l.borderLeft[e],
borderRight:l.borderRight[e]})}}),s}function Uw(n){let e;for(;n.hasNode(e=fa("_root")););return e}function Gw(n,e,t){let i=new Map,r;t.forEach(s=>{let o=n.parent(s),l,a;for(;o;){if(l=n.parent(o),l?(a=
i.get(l),i.set(l,o)):(a=r,r=o),a&&a!==o){e.setEdge(a,o);return}o=l}})}function Jd(n,e={},t=null){if(typeof e.customOrder=="function"){e.customOrder(n,Jd);return}let i=Hd(n),r=bd(n,Ui(1,i+1),"inEdges"),
s=bd(n,Ui(i,-1,-1),"outEdges"),o=Nw(n,t);if(xd(n,o),e.disableOptimalOrderHeuristic)return;let l=Number.POSITIVE_INFINITY,a,h=e.constraints||[];for(let c=0,u=0;u<4;++c,++u){Kw(c%2?r:s,c%4>=2,h,t),o=ks(
n);let f=Lw(n,o);f<l?(u=0,a=Object.assign({},o),l=f):f===l&&(a=structuredClone(o))}xd(n,a)}function bd(n,e,t){let i=new Map,r=(s,o)=>{i.has(s)||i.set(s,[]),i.get(s).push(o)};for(let s of n.nodes()){let o=n.
node(s);if(typeof o.rank=="number"&&r(o.rank,s),typeof o.minRank=="number"&&typeof o.maxRank=="number")for(let l=o.minRank;l<=o.maxRank;l++)l!==o.rank&&r(l,s)}return e.map(function(s){return qw(n,s,t,
i.get(s)||[])})}function Kw(n,e,t,i){let r=new Tt;n.forEach(function(s){t.forEach(a=>r.setEdge(a.left,a.right));let o=s.graph().root,l=Xd(s,o,r,i,e);l.vs.forEach((a,h)=>s.node(a).order=h),Gw(s,r,l.vs)})}
function xd(n,e){Object.values(e).forEach(t=>t.forEach((i,r)=>n.node(i).order=r))}function Yw(n,e){let t=Object.create(null);function i(r,s){let o=0,l=0,a=r.length,h=s[s.length-1];return s.forEach((c,u)=>{
let f=Jw(n,c),d=f?n.node(f).order:a;(f||c===h)&&(s.slice(l,u+1).forEach(m=>{let g=n.predecessors(m);g&&g.forEach(v=>{let y=n.node(v),b=y.order;(b<o||d<b)&&!(y.dummy&&n.node(m).dummy)&&Qd(t,v,m)})}),l=
u+1,o=d)}),s}return e.length&&e.reduce(i),t}function Xw(n,e){let t=Object.create(null);function i(o){var l;return((l=n.node(o))==null?void 0:l.dummy)==="border"}if(!n.nodes().some(i))return t;function r(o,l,a,h,c){
Ui(l,a).forEach(u=>{let f=o[u];if(f!==void 0&&n.node(f).dummy){let d=n.predecessors(f);d&&d.forEach(m=>{if(m===void 0)return;let g=n.node(m);g.dummy&&(g.order<h||g.order>c)&&Qd(t,m,f)})}})}function s(o,l){
let a=-1,h=-1,c=0;return l.forEach((u,f)=>{if(i(u)){let d=n.predecessors(u);if(d&&d.length){let m=d[0];if(m===void 0)return;h=n.node(m).order,r(l,c,f,a,h),c=f,a=h}}r(l,c,l.length,h,o.length)}),l}return e.
length&&e.reduce(s),t}function Jw(n,e){if(n.node(e).dummy){let t=n.predecessors(e);if(t)return t.find(i=>n.node(i).dummy)}}function Qd(n,e,t){if(e>t){let r=e;e=t,t=r}let i=Object.hasOwn(n,e)?n[e]:void 0;
i||(i=Object.create(null),Object.defineProperty(n,e,{value:i,writable:!0,enumerable:!0,configurable:!0})),i[t]=!0}function Qw(n,e,t){if(e>t){let r=e;e=t,t=r}let i=Object.hasOwn(n,e)?n[e]:void 0;return i!==
void 0&&Object.hasOwn(i,t)}function Zw(n,e,t,i,r){let s=Object.create(null),o=Object.create(null),l=new Map;return e.forEach(a=>{a.forEach((h,c)=>{s[h]=h,o[h]=h,l.set(h,c)})}),e.forEach(a=>{let h=-1,c=-1,
u=!1,f=a,d=a.findIndex(m=>r?.includes(m)||kd(m,n,r));d>0&&(f=[a[d],...a.slice(0,d),...a.slice(d+1)],u=!0),f.forEach(m=>{let g=i(m);if(g&&g.length){r!=null&&r.includes(m)&&(g=g.filter(b=>kd(b,n,r)));let v=g.
sort((b,w)=>{let x=l.get(b),S=l.get(w);return(x!==void 0?x:0)-(S!==void 0?S:0)}),y=(v.length-1)/2;for(let b=Math.floor(y),w=Math.ceil(y);b<=w;++b){let x=v[b];if(x===void 0)continue;let S=l.get(x);if(S!==
void 0&&o[m]===m&&h<S&&S!==c&&!Qw(t,m,x)){let k=s[x];k!==void 0&&(o[x]=m,o[m]=s[m]=k,h=S,u&&(h=-1,c=S,u=!1))}}}})}),{root:s,align:o}}function eb(n,e,t,i,r=!1){let s=Object.create(null),o=tb(n,e,t,r),l=r?
"borderLeft":"borderRight";function a(d,m){let g=o.nodes().slice(),v=new Set,y=g.pop();for(;y;){if(v.has(y))d(y);else{v.add(y),g.push(y);for(let b of m(y))g.push(b)}y=g.pop()}}function h(d){let m=o.inEdges(
d);m?s[d]=m.reduce((g,v)=>{var y;let b=(y=s[v.v])!=null?y:0,w=o.edge(v);return Math.max(g,b+(w!==void 0?w:0))},0):s[d]=0}function c(d){let m=o.outEdges(d),g=Number.POSITIVE_INFINITY;m&&(g=m.reduce((y,b)=>{
let w=s[b.w],x=o.edge(b);return Math.min(y,(w!==void 0?w:0)-(x!==void 0?x:0))},Number.POSITIVE_INFINITY));let v=n.node(d);g!==Number.POSITIVE_INFINITY&&v.borderType!==l&&(s[d]=Math.max(s[d]!==void 0?s[d]:
0,g))}function u(d){return o.predecessors(d)||[]}function f(d){return o.successors(d)||[]}return a(h,u),a(c,f),Object.keys(i).forEach(d=>{var m;let g=Object.hasOwn(t,d)?t[d]:void 0;g!==void 0&&(s[d]=(m=
s[g])!=null?m:0)}),s}function tb(n,e,t,i){let r=new Tt,s=n.graph(),o=ob(s.nodesep,s.edgesep,i);return e.forEach(l=>{let a;l.forEach(h=>{let c=Object.hasOwn(t,h)?t[h]:void 0;if(c!==void 0){if(r.setNode(
c),a!==void 0){let u=Object.hasOwn(t,a)?t[a]:void 0;if(u!==void 0){let f=r.edge(u,c);r.setEdge(u,c,Math.max(o(n,h,a),f||0))}}a=h}})}),r}function nb(n,e){return Object.values(e).reduce((t,i)=>{let r=Number.
NEGATIVE_INFINITY,s=Number.POSITIVE_INFINITY;Object.entries(i).forEach(([l,a])=>{let h=lb(n,l)/2;r=Math.max(a+h,r),s=Math.min(a-h,s)});let o=r-s;return o<t[0]&&(t=[o,i]),t},[Number.POSITIVE_INFINITY,null])[1]}
function ib(n,e){let t=Object.values(e),i=At(Math.min,t),r=At(Math.max,t);["u","d"].forEach(s=>{["l","r"].forEach(o=>{let l=s+o,a=n[l];if(!a||a===e)return;let h=Object.values(a),c=i-At(Math.min,h);o!==
"l"&&(c=r-At(Math.max,h)),c&&(n[l]=Ss(a,u=>u+c))})})}function rb(n,e=void 0){let t=n.ul;return t?Ss(t,(i,r)=>{var s,o;if(e){let a=e.toLowerCase(),h=n[a];if(h&&Object.hasOwn(h,r)&&h[r]!==void 0)return h[r]}
let l=Object.values(n).map(a=>{let h=Object.hasOwn(a,r)?a[r]:void 0;return h!==void 0?h:0}).sort((a,h)=>a-h);return(((s=l[1])!=null?s:0)+((o=l[2])!=null?o:0))/2}):Object.create(null)}function sb(n,e){
let t=ks(n),i=Object.assign(Yw(n,t),Xw(n,t)),r={},s;["u","d"].forEach(l=>{s=l==="u"?t:Object.values(t).reverse(),["l","r"].forEach(a=>{a==="r"&&(s=s.map(u=>Object.values(u).reverse()));let h=Zw(n,s,i,
u=>(l==="u"?n.predecessors(u):n.successors(u))||[],e),c=eb(n,s,h.root,h.align,a==="r");a==="r"&&(c=Ss(c,u=>-u)),r[l+a]=c})});let o=nb(n,r);return ib(r,o),rb(r,n.graph().align)}function ob(n,e,t){return(i,r,s)=>{
let o=i.node(r),l=i.node(s),a=0,h;if(a+=o.width/2,Object.hasOwn(o,"labelpos"))switch(o.labelpos.toLowerCase()){case"l":h=-o.width/2;break;case"r":h=o.width/2;break}if(h&&(a+=t?h:-h),h=void 0,a+=(o.dummy?
e:n)/2,a+=(l.dummy?e:n)/2,a+=l.width/2,Object.hasOwn(l,"labelpos"))switch(l.labelpos.toLowerCase()){case"l":h=l.width/2;break;case"r":h=-l.width/2;break}return h&&(a+=t?h:-h),a}}function lb(n,e){return n.
node(e).width}function kd(n,e,t){var i;if(!t)return!1;let r=(i=e.node(n))==null?void 0:i.edgeObj;if(!r||e.node(n).edgeLabel.reversed)return!1;let s=t.indexOf(r?.v),o=t.indexOf(r?.w);return s!==-1&&o!==
-1&&s===(o+1)%t.length||s===(o-1)%t.length}function ab(n,e){n=Fd(n),hb(n),Object.entries(sb(n,e)).forEach(([t,i])=>n.node(t).x=i)}function hb(n){let e=ks(n),t=n.graph(),i=t.ranksep,r=t.rankalign,s=0;e.
forEach(o=>{let l=o.reduce((a,h)=>{var c;let u=(c=n.node(h).height)!=null?c:0;return a>u?a:u},0);o.forEach(a=>{let h=n.node(a);r==="top"?h.y=s+h.height/2:r==="bottom"?h.y=s+l-h.height/2:h.y=s+l/2}),s+=
l+i})}var Sd=new WeakMap;function Zd(n,e={}){return ep(n,zy,e),n}function Cd(n,e,t){let i=e;for(;i!==void 0;){let r=n.parent(i);if(r===t)return i;i=r}}function ep(n,e,t){var i;let r=n.nodes().filter(b=>n.
children(b).length),s=new Map;r.forEach(b=>{let w=n.node(b);if(w&&w.rankdir){let x=new Tt({multigraph:!0,compound:!0});x.setGraph({rankdir:w.rankdir});let S=n.children(b);S.forEach(N=>{let B={...n.node(
N)};x.setNode(N,B);let U=n.parent(N);U&&U!==b&&S.includes(U)&&x.setParent(N,U)});let k=new Set;n.edges().forEach(N=>{let B=Cd(n,N.v,b),U=Cd(n,N.w,b);if(B===N.v&&U===N.w)x.setEdge(N,{...n.edge(N)});else if(B&&
U&&B!==U){let Ue=`${B}\0${U}`;k.has(Ue)||(k.add(Ue),x.setEdge(B,U,{...n.edge(N)}))}}),ep(x,e,t);let C=Md(x);Ad(C,e,t,null),Td(x,C);let E=1/0,L=1/0,F=-1/0,_=-1/0;x.nodes().forEach(N=>{if(N===b)return;let B=x.
node(N);B&&typeof B.x=="number"&&typeof B.y=="number"&&typeof B.width=="number"&&typeof B.height=="number"&&(E=Math.min(E,B.x-B.width/2),F=Math.max(F,B.x+B.width/2),L=Math.min(L,B.y-B.height/2),_=Math.
max(_,B.y+B.height/2))}),(!isFinite(E)||!isFinite(L)||!isFinite(F)||!isFinite(_))&&(E=L=0,F=_=0);let T=F-E,V=_-L;s.set(b,{minX:E,minY:L,maxX:F,maxY:_,width:T,height:V,offsetX:E,offsetY:L}),w._dagreClusterSubgraph=
x}});let o=[],l=b=>{let w=[],x=(n.children(b)||[]).filter(S=>S!==b);for(;x.length>0;){let S=x.shift();w.push(S),(n.children(S)||[]).filter(k=>k!==S).forEach(k=>x.push(k))}return w},a=new Map;r.forEach(
b=>{let w=n.node(b);w&&w.rankdir&&s.has(b)&&a.set(b,(n.children(b)||[]).filter(x=>x!==b))});let h=new Set([...a.values()].flat()),c=new Map;a.forEach((b,w)=>{h.has(w)||c.set(w,l(w))});let u=new Set([...c.
values()].flat()),f=b=>{for(let[w,x]of c)if(x.includes(b))return w;return b},d=[];n.edges().forEach(b=>{(u.has(b.v)||u.has(b.w))&&d.push({edge:b,label:n.edge(b)})});let m=new Map;u.forEach(b=>{let w=n.
parent(b);m.set(b,typeof w=="string"?w:void 0)}),c.forEach((b,w)=>{let x=n.node(w),S=[];b.forEach(E=>{let L=n.node(E);L&&(S.push({id:E,node:L,parent:m.get(E)}),n.removeNode(E))});let k=d.filter(({edge:E})=>b.
includes(E.v)||b.includes(E.w)),C=s.get(w);x&&(o.push({clusterId:w,subgraph:x._dagreClusterSubgraph,bounds:C,children:b,removedNodes:S,removedEdges:k}),x.width=C.width,x.height=C.height)});let g=new Set;
d.forEach(({edge:b,label:w})=>{let x=f(b.v),S=f(b.w);if(x!==S&&n.hasNode(x)&&n.hasNode(S)){let k=`${x}\0${S}`;!g.has(k)&&!n.hasEdge(x,S)&&(g.add(k),n.setEdge(x,S,{...w,width:0,height:0}))}});let v=Md(
n),y=Ad(v,e,t,(i=Sd.get(n))!=null?i:null);Sd.set(n,y),Td(n,v),g.forEach(b=>{let w=b.indexOf("\0"),x=b.slice(0,w),S=b.slice(w+1);n.hasEdge(x,S)&&n.removeEdge(x,S)}),o.forEach(({clusterId:b,subgraph:w,bounds:x,
removedNodes:S,removedEdges:k})=>{var C,E;let L=n.node(b),F=(C=L?.x)!=null?C:0,_=(E=L?.y)!=null?E:0,T=(x.minX+x.maxX)/2,V=(x.minY+x.maxY)/2;S.forEach(({id:N,node:B,parent:U})=>{n.setNode(N,B),U!==void 0&&
n.setParent(N,U)}),k.forEach(({edge:N,label:B})=>{n.setEdge(N,B)}),w.nodes().forEach(N=>{if(N===b)return;let B=w.node(N),U=n.node(N);U&&B&&typeof B.x=="number"&&typeof B.y=="number"&&(U.x=F+(B.x-T),U.
y=_+(B.y-V))}),Ed(n,w,F-T,_-V),delete L._dagreClusterSubgraph}),r.forEach(b=>{var w,x;let S=n.node(b),k=s.get(b);if(S&&S.rankdir&&S._dagreClusterSubgraph&&k){let C=S._dagreClusterSubgraph,E=(w=S.x)!=null?
w:0,L=(x=S.y)!=null?x:0,F=(k.minX+k.maxX)/2,_=(k.minY+k.maxY)/2;C.nodes().forEach(T=>{if(T===b)return;let V=C.node(T),N=n.node(T);if(N&&V&&typeof V.x=="number"&&typeof V.y=="number"){let B=V.x-F,U=V.y-
_;N.x=E+B,N.y=L+U}}),Ed(n,C,E-F,L-_),delete S._dagreClusterSubgraph}})}function Ed(n,e,t,i){e.edges().forEach(r=>{if(!n.hasEdge(r))return;let s=e.edge(r),o=n.edge(r);o.points=s.points.map(l=>({x:l.x+t,
y:l.y+i})),Object.hasOwn(s,"x")&&(o.x=s.x+t,o.y=s.y+i)})}function Ad(n,e,t,i=null){var r,s;let o=t?.useDynamic!==!1,l=o&&(r=i?.graph)!=null?r:null,a=o&&(s=i?.rawNodes)!=null?s:null;e("    makeSpaceFor\
EdgeLabels",()=>vb(n)),e("    removeSelfEdges",()=>Ab(n)),e("    acyclic",()=>ew(n,l)),e("    nestingGraph.run",()=>Cw(n)),e("    rank",()=>gw(Fd(n))),e("    injectEdgeLabelProxies",()=>yb(n)),e("    \
removeEmptyRanks",()=>Wy(n)),e("    nestingGraph.cleanup",()=>Tw(n)),e("    normalizeRanks",()=>Hy(n)),e("    assignRankMinMax",()=>wb(n)),e("    removeEdgeLabelProxies",()=>bb(n)),e("    normalize.ru\
n",()=>rw(n)),e("    parentDummyChains",()=>bw(n)),e("    addBorderSegments",()=>_w(n)),e("    order",()=>Jd(n,t,a)),e("    insertSelfEdges",()=>Tb(n)),e("    adjustCoordinateSystem",()=>Ow(n)),e("   \
 position",()=>ab(n,t.corePath)),e("    positionSelfEdges",()=>_b(n));let h=Object.assign(Object.create(null),JSON.parse(JSON.stringify(n._nodes)));return e("    removeBorderNodes",()=>Eb(n)),e("    n\
ormalize.undo",()=>ow(n)),e("    fixupEdgeLabelCoords",()=>Sb(n)),e("    undoCoordinateSystem",()=>Rw(n)),e("    translateGraph",()=>xb(n)),e("    assignNodeIntersects",()=>kb(n)),e("    reversePoints",
()=>Cb(n)),e("    acyclic.undo",()=>nw(n)),{graph:n,rawNodes:h}}function Td(n,e){n.nodes().forEach(t=>{let i=n.node(t),r=e.node(t);i&&(i.x=r.x,i.y=r.y,i.order=r.order,i.rank=r.rank,e.children(t).length&&
(i.width=r.width,i.height=r.height))}),n.edges().forEach(t=>{let i=n.edge(t),r=e.edge(t);i.points=r.points,Object.hasOwn(r,"x")&&(i.x=r.x,i.y=r.y)}),n.graph().width=e.graph().width,n.graph().height=e.
graph().height}var cb=["nodesep","edgesep","ranksep","marginx","marginy"],ub={ranksep:50,edgesep:20,nodesep:50,rankdir:"TB",rankalign:"center"},fb=["acyclicer","ranker","rankdir","align","rankalign"],
db=["width","height","rank"],_d={width:0,height:0},pb=["minlen","weight","width","height","labeloffset"],mb={minlen:1,weight:1,width:0,height:0,labeloffset:10,labelpos:"r"},gb=["labelpos"];function Md(n){
let e=new Tt({multigraph:!0,compound:!0}),t=la(n.graph());return e.setGraph(Object.assign({},ub,oa(t,cb),xs(t,fb))),n.nodes().forEach(i=>{let r=la(n.node(i)),s=oa(r,db);Object.keys(_d).forEach(l=>{s[l]===
void 0&&(s[l]=_d[l])}),e.setNode(i,s);let o=n.parent(i);o!==void 0&&e.setParent(i,o)}),n.edges().forEach(i=>{let r=la(n.edge(i));e.setEdge(i,Object.assign({},mb,oa(r,pb),xs(r,gb)))}),e}function vb(n){
let e=n.graph();e.ranksep/=2,n.edges().forEach(t=>{var i;let r=n.edge(t);r.minlen*=2,((i=r.labelpos)!=null?i:"r").toLowerCase()!=="c"&&(e.rankdir==="TB"||e.rankdir==="BT"?r.width+=r.labeloffset:r.height+=
r.labeloffset)})}function yb(n){n.edges().forEach(e=>{let t=n.edge(e);if(t.width&&t.height){let i=n.node(e.v),r={rank:(n.node(e.w).rank-i.rank)/2+i.rank,e};ei(n,"edge-proxy",r,"_ep")}})}function wb(n){
let e=0;n.nodes().forEach(t=>{let i=n.node(t);i.borderTop&&(i.minRank=n.node(i.borderTop).rank,i.maxRank=n.node(i.borderBottom).rank,e=Math.max(e,i.maxRank))}),n.graph().maxRank=e}function bb(n){n.nodes().
forEach(e=>{let t=n.node(e);if(t.dummy==="edge-proxy"){let i=t;n.edge(i.e).labelRank=t.rank,n.removeNode(e)}})}function xb(n){let e=Number.POSITIVE_INFINITY,t=0,i=Number.POSITIVE_INFINITY,r=0,s=n.graph(),
o=s.marginx||0,l=s.marginy||0;function a(h){let c=h.x,u=h.y,f=h.width,d=h.height;e=Math.min(e,c-f/2),t=Math.max(t,c+f/2),i=Math.min(i,u-d/2),r=Math.max(r,u+d/2)}n.nodes().forEach(h=>a(n.node(h))),n.edges().
forEach(h=>{let c=n.edge(h);Object.hasOwn(c,"x")&&a(c)}),e-=o,i-=l,n.nodes().forEach(h=>{let c=n.node(h);c.x-=e,c.y-=i}),n.edges().forEach(h=>{let c=n.edge(h);c.points.forEach(u=>{u.x-=e,u.y-=i}),Object.
hasOwn(c,"x")&&(c.x-=e),Object.hasOwn(c,"y")&&(c.y-=i)}),s.width=t-e+o,s.height=r-i+l}function kb(n){n.edges().forEach(e=>{if(e.v===e.w)return;let t=n.edge(e),i=n.node(e.v),r=n.node(e.w),s,o;t.points?
(s=t.points[0],o=t.points[t.points.length-1]):(t.points=[],s=r,o=i),t.points.unshift(fd(i,s)),t.points.push(fd(r,o))})}function Sb(n){n.edges().forEach(e=>{let t=n.edge(e);if(Object.hasOwn(t,"x"))switch((t.
labelpos==="l"||t.labelpos==="r")&&(t.width-=t.labeloffset),t.labelpos){case"l":t.x-=t.width/2+t.labeloffset;break;case"r":t.x+=t.width/2+t.labeloffset;break}})}function Cb(n){n.edges().forEach(e=>{let t=n.
edge(e);t.reversed&&t.points.reverse()})}function Eb(n){n.nodes().forEach(e=>{if(n.children(e).length){let t=n.node(e),i=n.node(t.borderTop),r=n.node(t.borderBottom),s=n.node(t.borderLeft[t.borderLeft.
length-1]),o=n.node(t.borderRight[t.borderRight.length-1]);t.width=Math.abs(o.x-s.x),t.height=Math.abs(r.y-i.y),t.x=s.x+t.width/2,t.y=i.y+t.height/2}}),n.nodes().forEach(e=>{n.node(e).dummy==="border"&&
n.removeNode(e)})}function Ab(n){n.edges().forEach(e=>{if(e.v===e.w){let t=n.node(e.v);t.selfEdges||(t.selfEdges=[]),t.selfEdges.push({e,label:n.edge(e)}),n.removeEdge(e)}})}function Tb(n){ks(n).forEach(
e=>{let t=0;e.forEach((i,r)=>{let s=n.node(i);typeof s.rank!="number"&&(s.rank=0),s.order=r+t,(s.selfEdges||[]).forEach(o=>{ei(n,"selfedge",{width:o.label.width,height:o.label.height,rank:s.rank,order:r+
++t,e:o.e,edgeLabel:o.label},"_se"),(!Array.isArray(o.label.points)||o.label.points.length!==7)&&(o.label.points=[{x:0,y:-10},{x:0,y:-10},{x:0,y:0},{x:0,y:10},{x:0,y:10},{x:0,y:0},{x:0,y:0}])}),delete s.
selfEdges})})}function _b(n){n.nodes().forEach(e=>{let t=n.node(e),i=r=>typeof r=="number"&&isFinite(r);if(t.dummy==="selfedge"){let r=t,s=n.node(r.e.v),o=i(s?.x)?s.x:0,l=i(s?.y)?s.y:0,a=i(s?.width)?s.
width:0,h=i(s?.height)?s.height:0,c=i(t.x)?t.x:o,u=i(t.y)?t.y:l,f=a/2,d=h/2;r.edgeLabel.points=[{x:c+f,y:u-d},{x:c+f,y:u-d},{x:c,y:u},{x:c-f,y:u+d},{x:c-f,y:u+d},{x:c,y:u},{x:c,y:u}],r.edgeLabel.x=c,r.
edgeLabel.y=u,n.setEdge(r.e,r.edgeLabel),n.removeNode(e)}else t&&Array.isArray(t.selfEdges)&&t.selfEdges.forEach(r=>{if(!Array.isArray(r.label.points)||r.label.points.length!==7){let s=i(t.x)?t.x:0,o=i(
t.y)?t.y:0,l=i(t.width)?t.width:0,a=i(t.height)?t.height:0,h=l/2,c=a/2;r.label.points=[{x:s+h,y:o-c},{x:s+h,y:o-c},{x:s,y:o},{x:s-h,y:o+c},{x:s-h,y:o+c},{x:s,y:o},{x:s,y:o}]}})})}function oa(n,e){return Ss(
xs(n,e),Number)}function la(n){let e=Object.create(null);return n&&Object.entries(n).forEach(([t,i])=>{typeof t=="string"&&(t=t.toLowerCase()),e[t]=i}),e}function tp({boxes:n,arrows:e},t,i){let r=new ha.Graph({multigraph:!0}),s={rankdir:i,ranksep:36,nodesep:18,marginx:4,marginy:4,width:0,height:0},o=t.map(l=>({...l}));return r.setGraph(s),n.forEach(({id:l},a)=>r.
setNode(l,o[a])),e.forEach(({from:l,to:a},h)=>{r.setEdge(l,a,Object.assign(o[n.length+h]??{},{labelpos:"c"}),`${h}`)}),Zd(r),{...s,places:o,lines:o.slice(n.length).map(l=>l.points??[])}}function Mb(n){
return n.map(({x:t,y:i},r)=>{let s=n[r+1];return r===0||!s?`${r?"L":"M"}${t} ${i}`:`Q${t} ${i} ${(t+s.x)/2} ${(i+s.y)/2}`}).join("")}function np({drawing:n,version:e}){let t=me(null),[i,r]=W();oi(()=>{
let f=()=>{let d=t.current?.querySelectorAll(".placed")??[],m=Array.from(d,y=>({width:y.offsetWidth,height:y.offsetHeight})),g=tp(n,m,"LR"),v=g.width<=(t.current?.clientWidth??0);r(v?g:tp(n,m,"TB"))};
return f(),addEventListener("resize",f),()=>removeEventListener("resize",f)},[e]);let{width:s=0,height:o=0,places:l=[],lines:a=[]}=i??{},h=f=>`left:${l[f]?.x??0}px;top:${l[f]?.y??0}px`,{boxes:c,arrows:u}=n;
return p("div",{class:"diagram",ref:t,role:"group","aria-label":"Diagram",tabIndex:0,children:p("div",{style:`width:${s}px;height:${o}px`,children:[p("svg",{width:s,height:o,"aria-hidden":"true",children:[
p("marker",{id:"tip",viewBox:"0 0 8 8",refX:"8",refY:"4",markerWidth:"6",markerHeight:"6",orient:"auto",children:p("path",{d:"M0 0L8 4L0 8z"})}),a.map((f,d)=>p("path",{class:u[d]?.isAside?"arrow aside":
"arrow",d:Mb(f)}))]}),c.map(({id:f,kind:d,content:m},g)=>p("div",{class:`placed box ${d}`,style:h(g),children:m},f)),u.map(({label:f},d)=>p("div",{class:"placed label",style:h(c.length+d),hidden:!f,children:f}))]})})}var ga=8;function rp(n){let{stages:e,from:t,finish:i,inputs:r,actions:s,awaitedBy:o,terms:l}=n.outline,[a,h]=[[],[]],c=(d,m,g)=>(a.push({id:d,kind:m,content:g}),d),u=(d,m,g,v)=>{for(let y of m)h.push(
{from:d,to:`action ${y}`,label:g,isAside:v})},f=(d,m)=>{if("event"in d){h.push({from:`rule ${d.event}`,to:m,label:sp(d)});return}let g=c(`set ${a.length}`,"operator",d.operator);d.members.forEach(v=>f(
v,g)),h.push({from:g,to:m})};for(let[d,m]of Object.entries(r))c(`rule ${d}`,"trigger",ip(m.kind,d,m.terms));e.forEach((d,m)=>{let g=`stage ${m}`;f(d.set,g),c(g,"stage",Ob(d,m+1,n.instancesByStage[m]??
0)),h.push({from:g,to:m+1<e.length?`stage ${m+1}`:"own"}),u(g,d.finish.actions,"when complete"),u(g,d.finish.onTimeout,"on timeout",!0)}),t.forEach(d=>f(d,"own")),c("own","own",Rb(n,l.filter(([d])=>d!==
"hasCondition"))),u("own",i.actions);for(let[d,m]of Object.entries(s)){let g=c(`action ${d}`,"action",Db(m));u(g,m.then,"then"),u(g,m.onFailure,"on failure",!0)}for(let d of o.slice(0,ga))h.push({from:"\
own",to:c(`taker ${d}`,"trigger",ip("Awaited by",d,[]))});if(o.length>ga){let d=$(o.length-ga,"more rule");h.push({from:"own",to:c("takers","trigger",`Awaited by ${d}`)})}return{boxes:a,arrows:h}}function sp({
where:n,alias:e,min:t=1,max:i=null}){return[i===null?t!==1&&`${t} or more`:t===i?`exactly ${t}`:`${t} to ${i}`,n&&lp(n),e&&`as ${e}`].filter(Boolean).join(", ")}function op(n){return"event"in n?`${n.event}\
 ${sp(n)}`:`${n.operator} of (${n.members.map(op).join("; ")})`}function lp(n){let e=n.replace(/(PREFIX [^<]*|BASE )<[^>]*>/g,"").replace(/\s+/g," ").trim();return e.length>140?`${e.slice(0,140)}\u2026`:
e}function Es(n){return n.map(([e,t])=>p("p",{title:t,children:[p("span",{class:"muted",children:e})," ",p("code",{children:lp(t).split(" ").map(i=>p(D,{children:[p("span",{class:"word",children:i}),"\
 "]}))})]}))}function ap({conditions:n}){let e=n.flatMap(({query:t,call:i,where:r})=>[t,i&&Cn(i),r]);return Es(e.flatMap(t=>t?[["if",t]]:[]))}function ip(n,e,t){return p(D,{children:[p("small",{children:n}),
p("strong",{children:p(Zt,{name:e})}),Es(t.slice(0,3))]})}function Ob(n,e,t){let i=[n.optional&&"optional",n.repeats&&"repeats"];return p(D,{children:[p("small",{children:[`Stage ${e}`,...i].filter(Boolean).
join(" \xB7 ")}),p("span",{class:"unseen",children:["awaits ",op(n.set)]}),p("strong",{class:t?"count live":"count",children:$(t,"instance")}),n.within!==null&&p("p",{class:"deadline",children:[n.waitsTillEnd?
"judged after":"within"," ",rr(n.within)]}),ap(n.finish)]})}function Rb(n,e){return p(D,{children:[p("small",{children:n.kind==="Complex"?"Fires":n.kind}),p("strong",{class:"count",children:$(n.firings,
"firing")}),Es(e),ap(n.outline.finish)]})}function Db({name:n,kind:e,target:t,where:i,forEach:r,delay:s}){let o=Object.entries({to:t,where:i,after:s&&rr(s)});return p(D,{children:[p("small",{children:r?
`${e} \xB7 for each row`:e}),p("strong",{children:n}),Es(o.flatMap(([l,a])=>a?[[l,a]]:[]))]})}var Pb=2e4;function hp({name:n}){let e=J(()=>Y(K`rules/${n}`),[n],be),{data:t,reload:i}=e;return p(D,{children:[p(le,{title:n,children:[t&&p(ea,{rule:t}),t&&p(Lb,{rule:t,reload:i})]}),p(te,{loaded:e,otherwise:p(
"a",{href:"#/rules",children:"See all rules"}),children:r=>p(D,{children:[p(Bb,{rule:r}),p(np,{drawing:rp(r),version:JSON.stringify(r.outline)}),p(ce,{title:"Latest firings",tools:p("a",{href:mt("#/fi\
rings",{rule:n}),children:"See all"}),children:p(rd,{rule:n,children:["There are none. ",Nb(r)]})}),p(Ib,{rule:r}),r.kind==="Complex"&&p(Fb,{rule:r,reload:i})]})})]})}function Nb({name:n,kind:e,active:t}){
return t?e==="Timer"?"It fires when its time comes.":e==="External"?`It fires for events that are posted to /-/events/${n}.`:e==="Table"?"It fires when a change to a row of its table is committed.":e===
"Complex"||e==="Stream"?"Open the rules that the diagram starts with, and see whether those fire.":p(D,{children:[p("a",{href:"#/sparql",children:"Send an update"})," that really changes a quad of its\
 pattern."]}):"Activate it first."}function Lb({rule:n,reload:e}){let{name:t,active:i,kind:r}=n,s=async()=>(await de("POST",K`rules/${t}/${i?"deactivate":"activate"}`),e(),`${t} is ${i?"inactive":"act\
ive"}.`),o=async()=>{let h=d=>de("POST",K`rules/${t}/backfill`+d),{count:c}=await h("?dry-run=true");if(!c)return"The store holds nothing that this rule matches.";let u=`Fire ${t} for ${$(c,"match","m\
atches")} in the store? Its actions will run for each.`;if(!await li(u,"Backfill"))return;let f=await h("");return e(),`${t} was given ${$(f.count,"match","matches")}.`},l=n.openInstances+n.windowEvents+
n.heldEvents,a=`That drops ${$(l,"open instance or waiting event","open instances or waiting events")}.`;return p("div",{class:"tools",children:[i&&["Insert","Change","Appear"].includes(r)&&p(ge,{label:"\
Backfill",run:o}),p(ge,{label:i?"Deactivate":"Activate",run:s,confirm:i&&l?`Deactivate ${t}? ${a}`:void 0}),p("a",{class:"button",href:mt("#/edit/saved",{graph:n.outline.graph}),children:"Open its Tur\
tle"})]})}function Bb({rule:n}){let e=[`${n.kind} rule`,`${$(n.firings,"firing")} and ${$(n.delivered,"delivery","deliveries")} since the start`,n.windowEvents>0&&`${$(n.windowEvents,"event")} in wind\
ows`,n.heldEvents>0&&`${$(n.heldEvents,"event")} behind a condition`,n.switched&&"switched against its ev:isActive"],{lastError:t,lastDeliveryError:i}=n;return p(D,{children:[p("p",{class:"muted",children:e.
filter(Boolean).join(" \xB7 ")}),t&&p(ue,{tone:"warn",children:["Last error, at ",p(ke,{time:t.time}),": ",p(He,{text:t.error,most:400})]}),i&&p(ue,{tone:"warn",children:[$(n.failed,"attempt")," to de\
liver failed, the last at"," ",p(ke,{time:i.time}),": ",p(He,{text:i.error,most:400}),"."," ",p("a",{href:"#/deliveries",children:"See the deliveries"})]})]})}function Ib({rule:{misses:n,samples:e}}){
let t=Object.entries(n).sort(([,r],[,s])=>s-r),i=r=>e.filter(s=>s.reason===r).reverse();return p(ce,{title:"Why it did not fire",children:t.length?p(xe,{rows:t,id:([r])=>r,columns:{Reason:([r])=>_e(i(
r)[0]?.explanation??r),"#Events":([,r])=>Z(r),Latest:([r])=>i(r).map(({time:s,fields:o})=>p("p",{children:[p(ke,{time:s})," ",p(Ge,{fields:o})]}))}}):p(se,{children:"It has turned nothing down since t\
he start."})})}function Fb({rule:{name:n,openInstances:e},reload:t}){let i=e<Pb?be:void 0,{loaded:r,pager:s}=It("instances",{rule:n,limit:10},i),o=async l=>(await de("DELETE",K`instances/${l}`),[r.reload,
t].forEach(a=>a()),`Instance ${l} was aborted.`);return p(ce,{title:"Open instances",tools:!i&&p("button",{onClick:r.reload,children:"Refresh"}),children:[p(te,{loaded:r,children:({items:l})=>l.length?
p(xe,{rows:l,id:a=>a.id,columns:{Stage:a=>p(D,{children:[a.stage," ",a.checking&&p(Me,{tone:"warn",children:"awaits a condition"})]}),Fields:a=>p(Ge,{fields:a.fields}),Deadline:a=>a.deadline&&p(ke,{time:a.
deadline}),_Abort:({id:a})=>p(ge,{label:"Abort",of:`instance ${a}`,confirm:"Abort this instance? It will not fire, and no action runs.",run:()=>o(a)})}}):p(se,{children:"None is open. One starts when \
the first stage takes an event."})}),s]})}function cp(){let n=J(()=>Y("sources"),[]),[e,t]=W(),[i,r]=W(),[s,o]=W(0),l=async(c,u,f)=>{let d=await de(c,u,f);r(d?.token?d:void 0),t(void 0),o(s+1),n.reload()},a=c=>{let{name:u,active:f}=c,d=K`sources/${u}`;
return p("div",{class:"tools",children:[p("button",{"aria-label":`Change ${u}`,onClick:()=>t(c),children:"Change"}),p(ge,{label:f?"Switch off":"Switch on",of:u,run:()=>l("PATCH",d,{active:!f})}),p(ge,
{label:"New token",of:`for ${u}`,confirm:`Replace the token of ${u}? The old one stops working at once.`,run:()=>l("POST",`${d}/token`)}),p(ge,{label:"Remove",of:u,confirm:`Remove the source ${u}?`,run:()=>l(
"DELETE",d)})]})};return p(D,{children:[p(le,{title:"Sources"}),i&&p(Vb,{source:i}),p(te,{loaded:n,children:({items:c})=>c.length?p(xe,{rows:c,id:u=>u.name,columns:{Name:({name:u})=>u,Events:({events:u})=>u.
join(", "),State:({active:u})=>p(Me,{tone:u?"good":"plain",children:u?"On":"Off"}),_Tools:a}}):p(se,{children:"A source is a program that may post events to some External rules, and do nothing else. A\
dd one below to get its token."})}),p(Hb,{source:e,save:(c,u)=>e?l("PATCH",K`sources/${e.name}`,{events:u}):l("POST","sources",{name:c,events:u}),cancel:()=>t(void 0)},`${s} ${e?.name??""}`)]})}function Vb({
source:{name:n,token:e,events:t}}){let i=new URL(K`events/${t[0]??"NAME"}`,location.origin+location.pathname);return p(ue,{tone:"good",children:[p("p",{children:["Copy the token of ",n," now, since it\
 is shown only once."]}),p("pre",{class:"whole",children:e}),p("p",{children:["Post JSON to ",p("code",{children:i.href})," with ",p("code",{children:"Authorization: Bearer"})," and the token."]})]})}
function Hb({source:n,save:e,cancel:t}){let[i,r]=W(""),[s,o]=W(n?.events.join(", ")??""),l=Ve().rights.includes("rules"),h=(J(async()=>l?(await Y("rules")).items:[],[]).data??[]).filter(({kind:u})=>u===
"External").map(u=>u.name),c=()=>s.split(",").flatMap(u=>u.trim()||[]);return p(ce,{title:n?`Change ${n.name}`:"Add a source",children:p(gt,{verb:n?"Save":"Add the source",submit:()=>e(i,c()),cancel:n&&
t,children:[!n&&p(tt,{label:"Name",required:!0,value:i,set:r}),p(tt,{label:"External rules that it may post to, with commas between",hint:h.slice(0,3).join(", "),required:!0,value:s,set:o})]})})}var[va,ya,Gi]=[1e7,500,50],Wb=10;function jb(n){let e=n.replace(/<[^\s<>]*>|#.*/g," ").replace(/\b(PREFIX\s*[^\s:]*:|BASE\b)/gi," ");return/^\s*(INSERT|DELETE|WITH|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY)/i.
test(e)}function up(n,e,t){let r={"content-type":`application/sparql-${e}`,accept:"application/sparql-results+json, text/turtle;q=0.9, */*;q=0.1"};return xn(n,{method:"POST",headers:r,body:t})}function $b(n){
let e=0,t=new TransformStream({transform(i,r){if((e+=i.length)>va)throw new Error;r.enqueue(i)}});return new Response(n.body?.pipeThrough(t)).text().catch(()=>{let i=e>va?`is over ${va/1e6} MB`:"was c\
ut off";throw new Error(`The answer ${i}. Add a LIMIT.`)})}function fp(){let{dataset:n,prefixes:e,rights:t}=Ve(),i=Object.entries(e).slice(0,8).map(([m,g])=>`PREFIX ${m}: <${g}>
`),[r,s]=Sn("sparql",`${i.join("")}
SELECT * { ?s ?p ?o } LIMIT 10
`.trimStart()),[o,l]=W(),a=t.includes("rules"),h=K`../${n}`,[c,u]=W(h);return p(D,{children:[p(le,{title:"SPARQL"}),p(gt,{verb:"Run",submit:async()=>{if(l(void 0),!jb(r)){let v=await up(`${c}/sparql`,
"query",r),y=v.headers.get("content-type")?.includes("json"),b=await $b(v);l(y?p(qb,{...JSON.parse(b)}):p(zb,{text:b}));return}if(c!==h)throw new Error("Only the dataset takes updates here. Choose it \
below.");let m=a&&await Y("firings",{order:"newest",limit:1}),g=(await up(`${h}/update`,"update",r)).headers.get("triplewire-commit");l(g?m?p(Ub,{commit:g,after:m.items[0]?.id},g):p(ue,{tone:"good",children:[
"That was commit ",g,". To see what it fired, ask for the right rules."]}):p(ue,{tone:"plain",children:"The update changed nothing, so nothing fired."}))},tools:p(D,{children:[a&&p("select",{"aria-lab\
el":"On",onChange:m=>u(m.currentTarget.value),children:[p("option",{value:h,children:"The dataset"}),p("option",{value:"history",children:"The history of firings"}),p("option",{value:"rules",children:"\
The rules"})]}),p("span",{class:"muted",children:"Ctrl+Enter runs it. An update is for real, and shows what it fired."})]}),children:p(Yt,{label:"Query or update",isLarge:!0,text:r,set:s})}),p("div",{
"aria-live":"polite",children:o})]})}function zb({text:n}){return p(ce,{title:"Graph",children:p("pre",{children:p(He,{text:n.trim()||"It is empty.",most:5e4})})})}function qb({head:n,boolean:e,results:t}){
if(!t)return p(ce,{title:e?"Yes":"No"});let i=t.bindings,r=o=>l=>l[o]&&p(lr,{term:l[o]}),s=Object.fromEntries((n.vars??[]).map(o=>[`?${o}`,r(o)]));return p(ce,{title:$(i.length,"row"),children:[i.length?
p(xe,{rows:i.slice(0,ya),id:(o,l)=>l,columns:s}):p(se,{children:["Nothing matches. Named graphs need ",p("code",{children:["GRAPH ?g ","{ \u2026 }"]}),", and"," ",p("code",{children:["INSERT DATA ","{\
 \u2026 }"]})," adds something."]}),i.length>ya&&p("p",{class:"muted",children:["The first ",Z(ya)," are shown."]})]})}function Ub({commit:n,after:e}){let t=me(0),i=async()=>{let r=[],s=e;do{let o=await Y(
"firings",{commit:n,after:s,limit:Gi+1});r.push(...o.items),s=o.next}while(s&&r.length<=Gi);return t.current+=1,r};return p(ce,{title:`What commit ${n} fired`,children:p(te,{loaded:J(i,[],t.current<Wb?
be:void 0),children:r=>p(D,{children:[r.length?p(ys,{firings:r.slice(0,Gi)}):p(se,{children:["The data changed, and no rule fired. ",p("a",{href:"#/rules",children:"Open a rule"})," to see why not."]}),
r.length>Gi&&p("p",{class:"muted",children:["These are the first ",Gi,". ",p("a",{href:"#/firings",children:"See all firings"})]})]})})})}var wa={read:"Query the dataset and follow its changes",write:"Change the dataset and post events",rules:"See and change rules, firings and deliveries",sources:"Manage event sources",accounts:"Manage \
users and take backups"};var ba=Object.keys(wa);function dp(){let n=Ve(),e=J(()=>Y("users"),[]),[t,i]=W(),[r,s]=W(0),o=()=>{i(void 0),s(r+1),[e,n].forEach(a=>a.reload())},l=async a=>(await de("DELETE",K`users/${a}`),o(),`The \
user ${a} was removed.`);return p(D,{children:[p(le,{title:"Users"}),p(te,{loaded:e,children:({items:a})=>p(D,{children:[a.length?p(xe,{rows:a,id:h=>h.name,columns:{Name:({name:h})=>h===n.user?`${h} (\
you)`:h,Rights:({rights:h})=>h.join(", ")||"none",_Tools:h=>p("div",{class:"tools",children:[p("button",{"aria-label":`Change ${h.name}`,onClick:()=>i(h),children:"Change"}),p(ge,{label:"Remove",of:h.
name,confirm:`Remove the user ${h.name}?`,run:()=>l(h.name)})]})}}):p(se,{children:"With no users, whoever reaches the server can write, and only this machine gets the console. Add one below. From the\
n on every client must log in, and so must you."}),p(Gb,{user:t,usual:a.length?["read"]:ba,done:o},`${r} ${t?.name??""}`)]})})]})}function Gb({user:n,usual:e,done:t}){let[i,r]=W(""),[s,o]=W(""),[l,a]=W(
n?.rights),h=l??e,c=async()=>(n?await de("PATCH",K`users/${n.name}`,{rights:h,password:s||void 0}):await de("POST","users",{name:i,password:s,rights:h}),t(),`The user ${n?.name??i} was saved.`),u=f=>a(
ba.filter(d=>h.includes(d)!==(d===f)));return p(ce,{title:n?`Change ${n.name}`:"Add a user",children:p(gt,{verb:n?"Save":"Add the user",submit:c,cancel:n&&t,children:[!n&&p(tt,{label:"Name",required:!0,
value:i,set:r}),p(tt,{label:n?"New password":"Password",hint:n?"Leave it empty to keep the old one":"8 characters or more",isSecret:!0,required:!n,value:s,set:o}),p("fieldset",{children:[p("legend",{children:"\
Rights"}),ba.map(f=>p("label",{class:"choice",children:[p("input",{type:"checkbox",checked:h.includes(f),onChange:()=>u(f)})," ",f," ",p("span",{class:"muted",children:wa[f]})]}))]})]})})}var xa={rules:{title:"Overview",rights:["rules"],view:({item:n})=>n?p(hp,{name:n}):p(hd,{})},firings:{title:"Firings",rights:["rules"],view:({item:n,query:e})=>n?p(ed,{id:n}):p(id,{query:e})},deliveries:{
title:"Deliveries",rights:["rules"],view:({item:n})=>p(nh,{isDead:n==="dead"})},edit:{title:"Edit",rights:["rules"],view:({item:n,query:e})=>n?p(Qf,{graph:e.get("graph"),example:n}):p(rh,{})},sparql:{
title:"SPARQL",rights:["read","write","rules"],view:()=>p(fp,{})},sources:{title:"Sources",rights:["sources"],view:()=>p(cp,{})},users:{title:"Users",rights:["accounts"],view:()=>p(dp,{})}};async function Kb(){
let n=await Y("server"),e=n.rights.includes("rules")?await Y("documents"):null;return{...n,prefixes:e?.prefixes??{}}}function Yb(){let n=J(Kb,[]);return n.data?p(Xb,{session:{...n.data,reload:n.reload}}):
p("main",{children:p(te,{loaded:n,children:()=>null})})}function Xb({session:n}){let e=eh(),t=Object.entries(xa).filter(([,{rights:a}])=>a.some(h=>n.rights.includes(h))),i=e.page||t[0]?.[0],r=t.find(([
a])=>a===i)?.[1],s=`${e.page}/${e.item}?${e.query.get("graph")??""}`,[o,l]=[me(null),me(!0)];return Te(()=>{l.current||o.current?.focus({preventScroll:!0}),l.current=!1,scrollTo(0,0)},[s]),p(Vs.Provider,
{value:n,children:[p("button",{class:"skip",onClick:()=>o.current?.focus(),children:"Skip to the content"}),p("header",{class:"top",children:[p("a",{class:"brand",href:"#/",children:[p("svg",{viewBox:"\
0 0 24 24","aria-hidden":"true",children:p("path",{d:"M2 5h20M2 19h20M2 12h6l2-3 4 6 2-3h6"})}),"Triplewire"]}),p("nav",{"aria-label":"Pages",children:t.map(([a,{title:h}])=>p("a",{href:`#/${a}`,"aria\
-current":a===i?"page":void 0,children:h}))}),p("span",{class:"who",children:[n.user," ",p(Qb,{})]})]}),p("main",{ref:o,tabIndex:-1,children:p("div",{children:r?r.view(e):p(Jb,{page:e.page})},s)}),p("\
footer",{children:["Triplewire ",n.version," \xB7 ",p("a",{href:"api/openapi.json",children:"API"})," \xB7"," ",p("a",{href:"ui/licences.txt",children:"Licences"})]})]})}function Jb({page:n}){let e=Object.
hasOwn(xa,n)?xa[n]?.rights:void 0;return p(D,{children:[p(le,{title:e?"Not allowed":"No such page"}),p(se,{children:[e&&`This page needs the right ${e.join(" or ")}. Ask whoever manages users. `,p("a",
{href:"#/",children:"Go to the start"})]})]})}function Qb(){let[n,e]=W(localStorage.getItem("theme")??"light dark");return Te(()=>{document.documentElement.style.colorScheme=n,localStorage.setItem("th\
eme",n)},[n]),p("select",{"aria-label":"Theme",value:n,onChange:t=>e(t.currentTarget.value),children:[p("option",{value:"light dark",children:"Auto"}),p("option",{value:"light",children:"Light"}),p("o\
ption",{value:"dark",children:"Dark"})]})}ii(p(Yb,{}),document.body.appendChild(document.createElement("div")));
