layouts: [hero_search, hero_search, hero_split, listing, listing, grid, detail, form, article, bento, front]
art: [landscape, landscape, city]
brands: [Wayfern, Roamlark, Tidetrail, Farhaven Trips]
icons: [sailboat, tree-palm, mountain, tent, landmark, castle, train-front, bike]
note_icons: [compass, calendar-x, life-buoy, luggage]
values: [79, 460]
en:
  nav: [Stays, Tours, Flights, Guides, Last minute]
  headlines: [Go somewhere you will talk about, Find your next long weekend, Take the slow road this summer, Wake up to a different view]
  lead: Small hotels, mountain huts and rail journeys, each visited by our team and bookable with free cancellation.
  calls: [Plan a trip, Get inspired, Reserve]
  title: Stays travelers love
  value: "{money}/night"
  tags: [Coast, Mountains, Cities, Countryside]
  stats: [Trips booked, Destinations, Would go again, Guest rating]
  items:
    Algarve cliff house: Steps lead down to a quiet cove
    Naxos beach rooms: Breakfast under the olive trees
    Dolomites lodge: A sauna and trails from the door
    Lofoten cabins: Red huts on the edge of the fjord
    Kyoto townhouse: A private garden near the old lanes
    Prague attic suite: Rooftop views across to the castle
    Douro wine estate: Arrive by train along the river
    Loire farm stay: Bicycles and picnics are included
  notes:
    Chosen by people who went: We sleep in every place before we list it, and tell you which rooms have the view and which face the road.
    Plans can change: Cancel most bookings up to two days before you arrive, and the money is back on your card within a week.
    Help in any time zone: Missed a ferry or lost a bag? Message us and a travel expert will rearrange the rest of your route.
    Travel light between stops: On walking and cycling tours, your luggage goes ahead by van and is waiting in your room by four.
es:
  nav: [Hoteles, Rutas, Vuelos, Guías, Última hora]
  headlines: [Encuentra tu próxima escapada, Despierta con otras vistas]
  lead: Hoteles pequeños, refugios y viajes en tren que nuestro equipo ha visitado, con cancelación gratuita.
  calls: [Planear viaje, Inspírate, Reservar]
  title: Alojamientos favoritos
  value: "{money}/noche"
  tags: [Costa, Montaña, Ciudades, Campo]
  stats: [Viajes reservados, Destinos, Repetirían, Valoración]
  items:
    Casa en el Algarve: Con escaleras hasta una cala
    Posada en Naxos: Desayuno bajo los olivos
    Refugio en los Alpes: Sauna y senderos en la puerta
    Cabañas en Lofoten: Casitas rojas junto al fiordo
    Casa típica en Kioto: Jardín privado en el casco antiguo
    Ático en Praga: Vistas a los tejados y al castillo
    Bodega del Duero: Llega en tren siguiendo el río
    Granja en el Loira: Con bicicletas y pícnic incluidos
  notes:
    Probado en persona: Dormimos en cada alojamiento y te contamos qué habitaciones tienen mejores vistas.
    Los planes cambian: Cancela hasta dos días antes de llegar y recupera tu dinero en una semana.
    Ayuda a cualquier hora: ¿Has perdido el ferri? Escríbenos y reorganizamos el resto de tu ruta.
    Viaja sin peso: En las rutas a pie o en bici, tu equipaje te espera en la siguiente habitación.
de:
  nav: [Unterkünfte, Touren, Flüge, Reiseführer, Last Minute]
  headlines: [Ab ins lange Wochenende, Aufwachen mit neuer Aussicht]
  lead: Kleine Hotels, Berghütten und Bahnreisen, alle von uns selbst besucht und kostenlos stornierbar.
  calls: [Reise planen, Ideen finden, Buchen]
  title: Beliebte Unterkünfte
  value: "{money}/Nacht"
  tags: [Küste, Berge, Städte, Landleben]
  stats: [Gebuchte Reisen, Reiseziele, Kämen wieder, Gästenote]
  items:
    Haus an der Algarve: Stufen führen zur stillen Bucht
    Pension auf Naxos: Frühstück unter Olivenbäumen
    Dolomitenhütte: Sauna und Wege direkt vor der Tür
    Lofoten-Häuschen: Rote Hütten am Rand des Fjords
    Stadthaus in Kyoto: Eigener Garten nahe der Altstadt
    Dachsuite in Prag: Blick über die Dächer zur Burg
    Weingut am Douro: Mit dem Zug am Fluss entlang
    Hof an der Loire: Räder und Picknick sind inklusive
  notes:
    Selbst ausprobiert: Wir übernachten in jedem Haus und verraten, welche Zimmer die beste Aussicht haben.
    Pläne ändern sich: Stornieren Sie bis zwei Tage vor der Anreise. Das Geld ist in einer Woche zurück.
    Hilfe zu jeder Zeit: Fähre verpasst? Schreiben Sie uns, und wir planen den Rest Ihrer Route um.
    Leicht unterwegs: Bei Rad- und Wandertouren fährt Ihr Gepäck voraus und wartet schon im Zimmer.
zh:
  brands: [远岚旅行, 拾途]
  nav: [住宿, 线路, 机票, 旅行攻略, 限时特价]
  headlines: [下个周末，去远方看看, 在不一样的风景里醒来]
  lead: 精品小店、山间木屋和火车旅行，每一处都由我们亲自体验，预订后还可免费取消。
  calls: [规划行程, 寻找灵感, 预订]
  title: 旅行者喜爱的住处
  value: "{money}/晚"
  tags: [海滨, 山野, 城市, 乡村]
  stats: [已订行程, 目的地, 愿意再来, 住客评分]
  items:
    厦门海景小院: 沿石阶而下便是安静的海湾
    万宁沙滩客房: 在椰林下享用早餐
    雪山观景木屋: 出门就是徒步小径
    莫干山竹林居: 推窗可见整片山谷
    苏州老宅客栈: 紧邻古巷，带独立庭院
    重庆江景阁楼: 在露台上看两岸灯火
    武夷茶园山庄: 乘火车沿溪流抵达
    大理田园农舍: 免费提供单车和野餐篮
  notes:
    亲自住过才推荐: 每家住处上线前我们都会试住，并告诉你哪些房间的风景最好。
    行程随时可改: 多数订单在入住前两天均可免费取消，款项一周内原路退回。
    全天在线协助: 错过渡轮或丢了行李？发条消息，旅行顾问会帮你重新安排路线。
    一路轻装前行: 参加徒步和骑行线路时，行李会由专车提前送到下一站的房间。
