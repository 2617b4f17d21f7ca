layouts: [front, front, front, article, article, grid, listing, pricing]
art: [city, city, landscape, object]
serif: true
brands: [The Harbor Ledger, Daily Meridian, Northgate Post, Civic Courier]
icons: [landmark, tram-front, trending-up, factory, telescope, thermometer, trophy, bike]
note_icons: [train-front, sun, library, waves]
values: [3, 14]
en:
  nav: [World, Local, Opinion, Culture, Podcasts]
  headlines: [City backs its biggest transit plan in decades, Old docks to become a riverside district, Council approves ten-year building budget]
  lead: After a debate that ran past midnight, the council voted to fund two tram lines, a footbridge and four thousand homes.
  calls: [Subscribe, Morning briefing, Read]
  title: Latest stories
  value: "{number} min read"
  tags: [Politics, Business, Science, Sport]
  stats: [Daily readers, Reporters, Renewal rate, App rating]
  items:
    Turnout hits a record: Young voters drove the rise in the east
    Tram fares frozen: Prices will hold until next spring
    Markets edge higher: Shipping and energy led the gains
    Battery plant opens: The site will employ nine hundred
    Comet in view tonight: Look north an hour after sunset
    Warmest May on file: Reservoirs are a fifth below normal
    Late goal seals the cup: The visitors scored in added time
    Hill stage shakes up tour: Just eight seconds split the leaders
  notes:
    Night trains will return: Sleeper services to the coast resume in June after a twelve-year gap, the rail operator confirmed on Monday.
    Solar passes coal: Rooftop panels supplied more of the region's power than coal last quarter, according to new grid figures.
    Libraries stay open later: Six branches will close at ten on weeknights after a trial doubled the number of evening visits.
    Flood wall nears its end: Engineers expect to finish the last section by autumn, two months early and slightly under budget.
es:
  nav: [Mundo, Local, Opinión, Cultura, Pódcast]
  headlines: [La ciudad aprueba su gran plan de transporte, El viejo puerto será un nuevo barrio]
  lead: Tras un debate que acabó de madrugada, el pleno votó financiar dos tranvías, una pasarela y cuatro mil viviendas.
  calls: [Suscríbete, Boletín diario, Leer]
  title: Últimas noticias
  value: "{number} minutos"
  tags: [Política, Economía, Ciencia, Deportes]
  stats: [Lectores al día, Periodistas, Renovaciones, Nota de la app]
  items:
    Récord en las urnas: El voto joven impulsa la subida
    El tranvía no sube: Las tarifas siguen hasta primavera
    La bolsa avanza: Navieras y energía lideran el día
    Abre la gran fábrica: Dará empleo a novecientas personas
    Un cometa a la vista: Mira al norte tras la puesta de sol
    El mayo más cálido: Los embalses siguen bajo mínimos
    Un gol decide la copa: El visitante marcó en el descuento
    Vuelco en la montaña: Ocho segundos separan a los líderes
  notes:
    Vuelve el tren nocturno: El servicio a la costa se reanuda en junio tras doce años, según confirmó el operador.
    El sol supera al carbón: Los paneles generaron más electricidad que las térmicas durante el último trimestre.
    Bibliotecas hasta tarde: Seis centros cerrarán a las diez después de que la prueba duplicara las visitas.
    El dique, casi listo: Los ingenieros prevén acabar el último tramo en otoño, dos meses antes del plazo.
de:
  nav: [Ausland, Region, Meinung, Kultur, Podcasts]
  headlines: [Stadt beschließt großen Verkehrsplan, Aus dem alten Hafen wird ein Viertel]
  lead: Nach einer Debatte bis tief in die Nacht bewilligt der Rat zwei Tramlinien, eine Brücke und viertausend Wohnungen.
  calls: [Abonnieren, Morgenlage, Lesen]
  title: Aktuelle Meldungen
  value: "{number} Minuten"
  tags: [Politik, Wirtschaft, Wissen, Sport]
  stats: [Leser pro Tag, Reporter, Verlängerungen, App-Bewertung]
  items:
    Rekord bei der Wahl: Vor allem Junge gingen zur Urne
    Tram bleibt günstig: Die Preise gelten bis zum Frühjahr
    Börse legt leicht zu: Reeder und Versorger liegen vorn
    Batteriewerk öffnet: Neunhundert Stellen entstehen
    Komet am Himmel: Nach Sonnenuntergang im Norden
    Wärmster Mai bisher: Den Talsperren fehlt das Wasser
    Spätes Tor zum Pokal: Die Gäste treffen kurz vor Schluss
    Wende am Berg: Acht Sekunden trennen die Spitze
  notes:
    Der Nachtzug kehrt zurück: Nach zwölf Jahren Pause fahren ab Juni wieder Schlafwagen an die Küste, sagt die Bahn.
    Sonne überholt Kohle: Solardächer lieferten im letzten Quartal erstmals mehr Strom als die Kraftwerke.
    Länger in die Bücherei: Sechs Filialen schließen erst um zehn, weil sich die Besuche am Abend verdoppelt haben.
    Deich ist fast fertig: Der letzte Abschnitt soll im Herbst stehen, zwei Monate früher als geplant.
zh:
  brands: [江湾晨报, 远望新闻]
  nav: [国际, 本地, 评论, 文化, 播客]
  headlines: [本市通过十年交通建设规划, 老码头将改建为滨江新区]
  lead: 经过持续到深夜的讨论，会议决定投资建设两条有轨电车线路、一座步行桥和四千套住房。
  calls: [立即订阅, 每日早报, 阅读]
  title: 最新报道
  value: "阅读{number}分钟"
  tags: [时政, 财经, 科学, 体育]
  stats: [每日读者, 记者人数, 续订率, 应用评分]
  items:
    社区议事参与创新高: 年轻居民成为增长的主要来源
    电车票价维持不变: 现行价格将执行至明年春季
    股市小幅收涨: 航运与能源板块涨幅居前
    电池工厂正式投产: 预计提供九百个就业岗位
    今晚可观测彗星: 日落一小时后朝北方天空看
    五月气温破纪录: 水库蓄水量比常年少两成
    补时进球锁定冠军: 客队在最后时刻完成逆转
    山地赛段改写排名: 前两名之间仅相差八秒
  notes:
    夜间列车即将恢复: 铁路部门周一确认，停运十二年的沿海卧铺列车将于六月重新开行。
    光伏发电首超煤电: 电网最新数据显示，上季度屋顶光伏的供电量首次超过燃煤电厂。
    图书馆延长开放: 试点期间晚间到馆人数翻倍，六家分馆今后将开放至晚上十点。
    防洪堤接近完工: 最后一段预计秋季建成，比原计划提前两个月，费用略低于预算。
