layouts: [hero_split, hero_center, hero_search, bento, portal, front, article, help, table, dashboard, board]
art: [city, city, pattern]
brands: [Norvane Group, Altherm, Corvell Partners, Stratmoor]
icons: [wind, battery-charging, ship, warehouse, hard-hat, train-front, briefcase, chart-column]
note_icons: [trending-up, leaf, graduation-cap, globe]
values: [6, 48]
en:
  nav: [Industries, Insights, Investors, Careers, Newsroom]
  headlines: [Building what the next century needs, Engineering progress at every scale, Long-term thinking for a moving world]
  lead: We design, build and run the energy and transport networks that cities rely on, in more than thirty countries.
  calls: [Talk to our team, Annual report, Explore]
  title: What we do
  value: "{number} countries"
  tags: [Energy, Logistics, Construction, Advisory]
  stats: [Employees, Offices, Built on schedule, Client score]
  items:
    Offshore wind: From seabed surveys to daily operation
    Grid storage: Batteries that steady local networks
    Port operations: Faster turnarounds with cleaner cranes
    Cold chain: Food and medicine kept at temperature
    Civil works: Bridges, tunnels and flood defenses
    Rail systems: Signals and track for busy corridors
    Project finance: Funding models for public assets
    Risk and strategy: Clear advice for long investments
  notes:
    Third-quarter results: Revenue rose eight percent on strong demand for grid projects, and the order book reached a new high.
    On course for net zero: Emissions from our own sites have fallen by a third in five years, ahead of the plan set by the board.
    Careers that start here: Our two-year graduate program places engineers on live projects, with a mentor from the first day.
    A new regional hub: The Lisbon office opens in spring and will lead our work on ports and rail across southern Europe.
es:
  nav: [Sectores, Análisis, Inversores, Empleo, Prensa]
  headlines: [Construimos lo que el futuro necesita, Ingeniería que mueve el mundo]
  lead: Diseñamos, construimos y operamos las redes de energía y transporte de las ciudades en más de treinta países.
  calls: [Contáctanos, Informe anual, Explorar]
  title: Qué hacemos
  value: "{number} países"
  tags: [Energía, Logística, Obras, Asesoría]
  stats: [Empleados, Oficinas, Obras en plazo, Nota de clientes]
  items:
    Eólica marina: Del estudio inicial a la operación
    Baterías de red: Estabilidad para redes locales
    Gestión portuaria: Escalas breves y grúas más limpias
    Cadena de frío: Alimentos y fármacos protegidos
    Obra civil: Puentes, túneles y diques
    Ferrocarril: Vías y señales para grandes ejes
    Financiación: Modelos para activos públicos
    Riesgo y estrategia: Consejo claro a largo plazo
  notes:
    Resultados trimestrales: Los ingresos crecen un ocho por ciento y la cartera de pedidos marca un máximo.
    Rumbo a cero emisiones: Nuestros centros emiten un tercio menos que hace cinco años, mejor de lo previsto.
    Tu carrera empieza aquí: El programa de dos años sitúa a jóvenes ingenieros en proyectos reales con un mentor.
    Nueva sede regional: La oficina de Lisboa abre en primavera y dirigirá los proyectos del sur de Europa.
de:
  nav: [Branchen, Einblicke, Investoren, Karriere, Presse]
  headlines: ["Wir bauen, was morgen trägt", Technik für eine Welt in Bewegung]
  lead: Wir planen, bauen und betreiben die Netze für Energie und Verkehr, auf die Städte in über dreißig Ländern bauen.
  calls: [Anfrage senden, Jahresbericht, Mehr]
  title: Unsere Geschäftsfelder
  value: "{number} Länder"
  tags: [Energie, Logistik, Bau, Beratung]
  stats: [Beschäftigte, Standorte, Im Zeitplan, Kundennote]
  items:
    Windkraft auf See: Von der Vermessung bis zum Betrieb
    Netzspeicher: Batterien für stabile Ortsnetze
    Hafenbetrieb: Kurze Liegezeiten, saubere Kräne
    Kühlkette: Lebensmittel und Arznei sicher gekühlt
    Ingenieurbau: Brücken, Tunnel und Deiche
    Bahntechnik: Signale und Gleise für volle Strecken
    Finanzierung: Modelle für öffentliche Bauten
    Risiko und Strategie: Klarer Rat für lange Vorhaben
  notes:
    Zahlen zum Quartal: Der Umsatz stieg um acht Prozent, und der Auftragsbestand ist so hoch wie nie.
    Auf Kurs beim Klima: Unsere Werke stoßen ein Drittel weniger aus als vor fünf Jahren, mehr als geplant.
    Karriere beginnt hier: Das Traineeprogramm bringt junge Ingenieure vom ersten Tag an in echte Projekte.
    Neuer Standort im Süden: Das Büro in Lissabon öffnet im Frühjahr und leitet die Arbeit an Häfen und Bahnen.
zh:
  brands: [恒屹集团, 拓岳实业]
  nav: [业务领域, 行业洞察, 投资者关系, 加入我们, 新闻中心]
  headlines: [建设面向未来的基础设施, 以工程之力推动世界前行]
  lead: 我们在三十多个国家设计、建设并运营能源与交通网络，为城市的日常运转提供保障。
  calls: [联系团队, 年度报告, 了解]
  title: 我们的业务
  value: "{number}个国家"
  tags: [能源, 物流, 建设, 咨询]
  stats: [全球员工, 分支机构, 按期交付率, 客户评分]
  items:
    海上风电: 从海床勘测到日常运维
    电网储能: 用电池保障区域电网稳定
    港口运营: 周转更快，设备更清洁
    冷链运输: 食品与药品全程恒温
    土木工程: 桥梁、隧道与防洪设施
    轨道系统: 为繁忙干线提供信号与轨道
    项目融资: 为公共资产设计资金方案
    风险与战略: 为长期投资提供清晰建议
  notes:
    第三季度业绩发布: 受电网项目需求带动，营业收入增长百分之八，在手订单再创新高。
    稳步迈向碳中和: 五年来自有厂区的排放量下降三分之一，进度快于董事会的计划。
    职业生涯由此起步: 为期两年的培养计划让青年工程师参与真实项目，并配有专属导师。
    新区域中心成立: 里斯本办事处将于春季启用，负责南欧地区的港口与铁路业务。
